import AmbitFormats
import AmbitStore
import AmbitSupport
import Foundation

/// An HTTP request, whole.
package struct Request: Sendable {
    package var method: String
    package var path: String
    package var parameters: [(name: String, value: String)]
    /// By lowercase name.
    package var headers: [String: String]
    package var body: [UInt8]
    /// The body, where it is a file that went to disk as it came.
    var upload: UploadedFile?
    /// The body, where it is a tracker's and outgrew memory.
    var spilledBody: SpilledBody?
    /// Whether the body was over the limit, and has been thrown away.
    var isTooLarge = false
    /// Cancelled once the client has gone.
    var cancellation: Cancellation?

    package init(
        _ method: String, _ path: String, parameters: [(name: String, value: String)] = [],
        headers: [String: String] = [:], body: [UInt8] = []
    ) {
        (self.method, self.path, self.parameters, self.headers, self.body) = (method, path, parameters, headers, body)
    }

    /// Some of the body from `offset` on, wherever it is. It is empty only at the end.
    func chunk(at offset: Int) throws -> [UInt8] {
        let count = 1 << 18
        return try spilledBody?.bytes(at: offset, count: count) ?? Array(body.dropFirst(offset).prefix(count))
    }

    /// The body as JSON.
    func decoded<Body: Decodable>(_ type: Body.Type) throws -> Body {
        do {
            return try JSONDecoder().decode(type, from: Data(body))
        } catch let error as DecodingError {
            let detail: String =
                switch error {
                case .keyNotFound(let key, _): "it lacks \(key.stringValue.quoted)"
                case .typeMismatch(_, let context), .valueNotFound(_, let context), .dataCorrupted(let context):
                    context.codingPath.isEmpty
                        ? "it is not JSON of the expected form"
                        : "\(context.codingPath.map(\.stringValue).joined(separator: ".").quoted) is of the wrong type"
                @unknown default: "it is not JSON of the expected form"
                }
            throw AmbitError(.invalidRequest, "The request's body is wrong: \(detail).")
        }
    }
}

/// A request's body in a temporary file, which goes when the last reference to it does.
final class UploadedFile: @unchecked Sendable {  // It is written by one thread, and only read after that.
    private let workspace = Workspace()
    let file: OutputFile

    init() throws { file = try workspace.newFile() }
}

/// A request's body in a file that has no name, so that not even a crash leaves it behind.
final class SpilledBody: @unchecked Sendable {  // Only its request's thread uses it.
    let file: OutputFile
    private let reader: FileHandle

    init() throws {
        let workspace = Workspace()
        defer { withExtendedLifetime(workspace) {} }
        let file = try workspace.newFile()
        (self.file, reader) = (file, try FileHandle(forReadingFrom: file.url))
    }

    func bytes(at offset: Int, count: Int) throws -> [UInt8] {
        try reader.seek(toOffset: UInt64(offset))
        return Array(try reader.read(upToCount: count) ?? Data())
    }
}

/// An HTTP response.
package struct Response: Sendable {
    package var status = 200
    package var headers: [String: String]
    package var body: [UInt8]
    /// A body that is sent as it is made, in place of `body`.
    var stream: (any ResponseStream)?

    package init(status: Int = 200, type: String, body: [UInt8]) {
        (self.status, headers, self.body) = (status, ["Content-Type": type], body)
    }

    init(status: Int = 200, json value: some JSONValue) {
        self.init(status: status, type: "application/json", body: value.json)
    }

    /// A response of one JSON object.
    init(status: Int = 200, members: (inout JSONWriter) -> Void) {
        var json = JSONWriter()
        json.object(members)
        self.init(status: status, type: "application/json", body: json.bytes)
    }

    init(status: Int, error kind: String, _ message: String) {
        self.init(status: status) {
            $0.member("error", message)
            $0.member("kind", kind)
        }
    }

    init(_ error: any Error) {
        guard let error = error as? AmbitError else {
            self.init(status: 500, error: "internal", "\(error)")
            return
        }
        self.init(
            status: error.isWrongCall ? 400 : [.notFound: 404, .busy: 503][error.kind] ?? 500,
            error: error.kind.description,
            error.description)
    }
}
