/// What becomes of a request's body, which is decided from its head.
package enum BodyHandling: Sendable {
    case keepInMemory
    /// For a tracker's post, which is small unless it is a backlog. A large one goes to disk.
    case spillToDisk
    /// For a file, of any size.
    case writeToDisk
    /// For a request that will be refused whatever its body is.
    case discard
}

/// A request whose body is on its way.
final class Arrival {
    private static let largestBody = 8 << 20
    private static let largestBacklog = 128 << 20
    /// How much of a tracker's post is held in memory.
    private static let spillThreshold = 1 << 20
    /// A client that is cut off while it sends may never see the reply, so a body up to this size is heard out.
    private static let largestHeardOut = 64 << 20

    private(set) var request: Request
    /// The answer that it has earned already, which waits until the body has been read.
    private(set) var refusal: Response?
    private let handling: BodyHandling
    private var size = 0

    init(_ request: Request, handling: BodyHandling) {
        (self.request, self.handling) = (request, handling)
        guard handling == .writeToDisk else {
            self.request.isTooLarge = statedLength > sizeLimit
            return
        }
        do { self.request.upload = try UploadedFile() } catch { refusal = Response(error) }
    }

    /// Whether to answer at once, and leave the body unread.
    var isAnsweredEarly: Bool {
        request.isTooLarge
            && (statedLength > Self.largestHeardOut || request.headers["expect"]?.lowercased() == "100-continue")
    }

    func take(_ bytes: UnsafeRawBufferPointer) {
        guard refusal == nil, !request.isTooLarge, handling != .discard else { return }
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
            refusal = handling == .spillToDisk ? Response(tellingTrackerOf: error) : Response(error)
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

    private var sizeLimit: Int { handling == .spillToDisk ? Self.largestBacklog : Self.largestBody }

    private var statedLength: Int { request.headers["content-length"].flatMap { Int($0) } ?? 0 }
}
