import AmbitFormats
import AmbitStore
import AmbitSupport
import Foundation

/// An HTTP request, with all of its body.
package struct Request: Sendable {
    package var method: String
    package var path: String
    package var parameters: [(name: String, value: String)]
    /// By lowercase name.
    package var headers: [String: String]
    package var body: [UInt8]
    /// The body of a file upload, which is written straight to disk.
    var upload: UploadedFile?
    /// The body of a tracker's post that was too large to keep in memory.
    var spilledBody: SpilledBody?
    /// Whether the body was over the limit, and has been thrown away.
    var isTooLarge = false
    /// Why the body could not be written to disk.
    var bodyError: (any Error)?
    /// The name of a parameter whose escapes do not spell UTF-8.
    var malformedParameter: String?
    /// Cancelled once the client has gone.
    package var cancellation: Cancellation?

    package init(
        _ method: String, _ path: String, parameters: [(name: String, value: String)] = [],
        headers: [String: String] = [:], body: [UInt8] = []
    ) {
        (self.method, self.path, self.parameters, self.headers, self.body) = (method, path, parameters, headers, body)
    }

    var segments: [Substring] { path.split(separator: "/") }

    /// The full address of one of the server's paths, as this request's client reaches it and with the token that it gave.
    func address(of path: String, _ values: [(name: String, value: String)] = []) -> String {
        // A proxy that ends TLS says so.
        let scheme = headers["x-forwarded-proto"]?.lowercased().hasPrefix("https") == true ? "https" : "http"
        let query = (values.filter { $0.name != "token" } + parameters.filter { $0.name == "token" }).map {
            "\($0.name.percentEncoded())=\($0.value.percentEncoded(but: ",:"))"
        }
        let host = (headers["host"] ?? "localhost").percentEncoded(but: ":[]")
        return "\(scheme)://\(host)\(path)" + (query.isEmpty ? "" : "?" + query.joined(separator: "&"))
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

/// Where a request's body goes. It is decided from the headers, before the body arrives.
package enum BodyHandling: Equatable, Sendable {
    case keepInMemory(limit: Int)
    /// For a tracker's post, which is small unless it is a backlog. A large one goes to disk.
    case spillToDisk
    /// For a file, of any size.
    case writeToDisk
    /// For a request that will be refused whatever its body is.
    case discard

    /// The most bytes of a body, unless its route allows more.
    package static let standardLimit = 8 << 20
}

/// A request whose body is still being received.
final class IncomingRequest {
    private static let largestBacklog = 128 << 20
    /// How much of a tracker's post is held in memory.
    private static let spillThreshold = 1 << 20
    /// A client that is cut off while it sends may never see the reply, so a body up to this size is read and discarded
    /// before it is refused.
    private static let largestDrained = 64 << 20

    private(set) var request: Request
    private let handling: BodyHandling
    private var size = 0

    init(_ request: Request, handling: BodyHandling) {
        (self.request, self.handling) = (request, handling)
        guard handling == .writeToDisk else {
            self.request.isTooLarge = statedLength > sizeLimit
            return
        }
        do { self.request.upload = try UploadedFile() } catch { self.request.bodyError = error }
    }

    /// Whether to answer at once, and leave the body unread.
    var isRejectedEarly: Bool {
        request.isTooLarge
            && (statedLength > Self.largestDrained || request.headers["expect"]?.lowercased() == "100-continue")
    }

    func take(_ bytes: UnsafeRawBufferPointer) {
        guard request.bodyError == nil, !request.isTooLarge, handling != .discard else { return }
        size += bytes.count
        do {
            if let upload = request.upload {
                try upload.file.write(bytes)
            } else if size > sizeLimit {
                (request.isTooLarge, request.body, request.spilledBody) = (true, [], nil)
            } else if handling == .spillToDisk, size > Self.spillThreshold {
                try spill(bytes)
            } else {
                request.body += bytes
            }
        } catch {
            request.bodyError = error
        }
    }

    private func spill(_ bytes: UnsafeRawBufferPointer) throws {
        if request.spilledBody == nil {
            request.spilledBody = try SpilledBody()
            try request.spilledBody?.file.write(request.body)
            request.body = []
        }
        try request.spilledBody?.file.write(bytes)
    }

    private var sizeLimit: Int {
        if case .keepInMemory(let limit) = handling { return limit }
        return handling == .spillToDisk ? Self.largestBacklog : BodyHandling.standardLimit
    }

    private var statedLength: Int { request.headers["content-length"].flatMap { Int($0) } ?? 0 }
}
