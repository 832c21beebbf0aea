import AmbitCMicrohttpd
import AmbitStore
import AmbitSupport
import Foundation

/// Serves a function from request to response with libmicrohttpd, one thread to a connection.
///
/// The library hands back the context pointers that it was given. The server outlives its daemon, and each
/// request's buffer is retained at its first callback and released at its last.
package final class HTTPServer {
    package typealias Handler = @Sendable (Request) -> Response

    private static let mostServed = 256
    /// Connections between the two limits get a 503. Past this one, the library closes them unanswered.
    private static let mostOpen = mostServed + 64

    private let handler: Handler
    private let bodyHandling: @Sendable (Request) -> BodyHandling
    private let streams = OpenStreams()
    /// The connections that are within the limit.
    private let served = Locked<Set<OpaquePointer?>>([])
    private var daemon: OpaquePointer?

    /// Limits the allocator's arenas, which would otherwise grow with the connections' threads. It has no effect once
    /// the process has started many threads.
    package static func keepMemorySteady() {
        ambit_limit_heaps(Int32(clamping: max(2, ProcessInfo.processInfo.activeProcessorCount)))
    }

    /// `bodyHandling` sees each request before its body has come.
    package init(
        on listener: Listener,
        bodyHandling: @escaping @Sendable (Request) -> BodyHandling = { _ in
            .keepInMemory(limit: BodyHandling.standardLimit)
        },
        handler: @escaping Handler
    ) throws {
        (self.handler, self.bodyHandling) = (handler, bodyHandling)
        let access: MHD_AccessHandlerCallback = { context, connection, path, method, _, data, size, slot in
            guard let context, let path, let method, let size, let slot else { return ambit_hang_up }
            let server = Unmanaged<HTTPServer>.fromOpaque(context).takeUnretainedValue()
            guard server.served.withLock({ $0.contains(connection) }) else {
                return server.send(HTTPServer.busy, on: connection)
            }
            guard let incoming = slot.pointee.map({ Unmanaged<IncomingRequest>.fromOpaque($0).takeUnretainedValue() })
            else {
                let headers = HTTPServer.values(ambit_headers, of: connection).map { ($0.name.lowercased(), $0.value) }
                let parameters = HTTPServer.values(ambit_parameters, of: connection)
                var request = Request(
                    String(cString: method), String(cString: path), parameters: parameters.map { ($0.name, $0.value) },
                    headers: Dictionary(headers) { "\($0), \($1)" })
                request.malformedParameter = parameters.first { !$0.isUTF8 }?.name
                let incoming = IncomingRequest(request, handling: server.bodyHandling(request))
                slot.pointee = Unmanaged.passRetained(incoming).toOpaque()
                // Replying at the first call turns keep-alive off.
                return incoming.isRejectedEarly
                    ? server.send(server.handler(incoming.request), on: connection) : ambit_proceed
            }
            guard size.pointee == 0 else {
                incoming.take(UnsafeRawBufferPointer(start: data, count: size.pointee))
                size.pointee = 0
                return ambit_proceed
            }
            var request = incoming.request
            let socket = ambit_socket(connection)
            request.cancellation = Cancellation { ambit_is_disconnected(socket) != 0 }
            return server.send(server.handler(request), on: connection)
        }
        let completed: MHD_RequestCompletedCallback = { _, _, slot, _ in
            if let incoming = slot?.pointee { Unmanaged<IncomingRequest>.fromOpaque(incoming).release() }
            slot?.pointee = nil
        }
        let notify: MHD_NotifyConnectionCallback = { context, connection, _, event in
            context.map { Unmanaged<HTTPServer>.fromOpaque($0).takeUnretainedValue() }?.served.withLock { served in
                if event != ambit_opened {
                    served.remove(connection)
                } else if served.count < HTTPServer.mostServed {
                    served.insert(connection)
                }
            }
        }
        daemon = ambit_start_daemon(
            listener.descriptor, access, completed, notify, Unmanaged.passUnretained(self).toOpaque(),
            UInt32(Self.mostOpen), 120)
        guard daemon != nil else { throw AmbitError(.storage, "The web server could not start.") }
    }

    deinit { stop() }

    /// Closes the socket, and waits for the requests in progress and for the work that they started.
    package func stop() {
        streams.closeAll()
        if let daemon { MHD_stop_daemon(daemon) }
        daemon = nil
        streams.waitForAll()
    }

    private static var busy: Response {
        var response = Response(
            status: 503, error: "busy", "\(mostServed) connections are open, which is the limit. Try again later.")
        response.headers.merge(["Retry-After": "5", "Connection": "close"]) { $1 }
        return response
    }

    private typealias Pair = (name: String, value: String, isUTF8: Bool)

    private static func values(_ kind: MHD_ValueKind, of connection: OpaquePointer?) -> [Pair] {
        var pairs: [Pair] = []
        let collect: MHD_KeyValueIterator = { context, _, name, value in
            let isUTF8 = value.map { String(validatingCString: $0) != nil } ?? true
            context?.assumingMemoryBound(to: [Pair].self).pointee
                .append((name.map { String(cString: $0) } ?? "", value.map { String(cString: $0) } ?? "", isUTF8))
            return ambit_proceed
        }
        withUnsafeMutablePointer(to: &pairs) { _ = MHD_get_connection_values(connection, kind, collect, $0) }
        return pairs
    }

    private func send(_ response: Response, on connection: OpaquePointer?) -> MHD_Result {
        let reply =
            response.stream.map(reply(streaming:))
            ?? response.body.withUnsafeBytes {
                MHD_create_response_from_buffer(
                    $0.count, UnsafeMutableRawPointer(mutating: $0.baseAddress), ambit_copy_body)
            }
        defer { MHD_destroy_response(reply) }
        for (name, value) in response.headers { MHD_add_response_header(reply, name, value) }
        return MHD_queue_response(connection, UInt32(response.status), reply)
    }

    /// The library's response owns the stream, and closes and releases it when the connection ends.
    private func reply(streaming stream: any ResponseStream) -> OpaquePointer? {
        streams.add(stream)
        let read: MHD_ContentReaderCallback = { context, _, buffer, capacity in
            let (endOfStream, endWithError) = (-1, -2)
            guard let context, let buffer else { return endWithError }
            do {
                guard let bytes = try Unmanaged<StreamReader>.fromOpaque(context).takeUnretainedValue().next(capacity)
                else { return endOfStream }
                UnsafeMutableRawBufferPointer(start: buffer, count: capacity).copyBytes(from: bytes)
                return bytes.count
            } catch {
                return endWithError
            }
        }
        return MHD_create_response_from_callback(
            .max, 1 << 16, read, Unmanaged.passRetained(StreamReader(stream)).toOpaque()
        ) { context in
            if let context { Unmanaged<StreamReader>.fromOpaque(context).release() }
        }
    }
}

/// Cuts a stream's chunks to the size that the library asks for.
private final class StreamReader {
    private let stream: any ResponseStream
    private var rest: ArraySlice<UInt8> = []

    init(_ stream: any ResponseStream) { self.stream = stream }

    deinit { stream.close() }

    func next(_ capacity: Int) throws -> ArraySlice<UInt8>? {
        while rest.isEmpty {
            guard let bytes = try stream.next() else { return nil }
            rest = bytes[...]
        }
        defer { rest = rest.dropFirst(capacity) }
        return rest.prefix(capacity)
    }
}
