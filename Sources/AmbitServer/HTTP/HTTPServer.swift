import AmbitStore
import CMicrohttpd
import Foundation

/// Serves a function from request to response with libmicrohttpd, one thread to a connection.
///
/// The library hands back the context pointers that it was given. The server outlives its daemon, and each
/// request's buffer is retained at its first callback and released at its last.
package final class HTTPServer {
    package typealias Handler = @Sendable (Request) -> Response

    private final class Upload {
        var body: [UInt8] = []
        var isTooLarge = false
    }

    private static let largestBody = 8 << 20

    private let handler: Handler
    private let streams = EventStreams()
    private var daemon: OpaquePointer?

    package init(on listener: Listener, handler: @escaping Handler) throws {
        self.handler = handler
        let access: MHD_AccessHandlerCallback = { context, connection, path, method, _, data, size, slot in
            guard let context, let path, let method, let size, let slot else { return ambit_hang_up }
            // Replying at the first call would turn keep-alive off.
            guard let upload = slot.pointee.map({ Unmanaged<Upload>.fromOpaque($0).takeUnretainedValue() }) else {
                slot.pointee = Unmanaged.passRetained(Upload()).toOpaque()
                return ambit_proceed
            }
            guard size.pointee == 0 else {
                upload.isTooLarge = upload.isTooLarge || upload.body.count + size.pointee > HTTPServer.largestBody
                if !upload.isTooLarge { upload.body += UnsafeRawBufferPointer(start: data, count: size.pointee) }
                size.pointee = 0
                return ambit_proceed
            }
            let headers = HTTPServer.values(ambit_headers, of: connection).map { ($0.lowercased(), $1) }
            let request = Request(
                String(cString: method), String(cString: path),
                parameters: HTTPServer.values(ambit_parameters, of: connection),
                headers: Dictionary(headers) { "\($0), \($1)" }, body: upload.body)
            let server = Unmanaged<HTTPServer>.fromOpaque(context).takeUnretainedValue()
            let response =
                upload.isTooLarge
                ? Response(status: 413, error: "too_large", "A request's body may be at most 8 MB.")
                : server.handler(request)
            return server.send(response, on: connection)
        }
        let completed: MHD_RequestCompletedCallback = { _, _, slot, _ in
            if let upload = slot?.pointee { Unmanaged<Upload>.fromOpaque(upload).release() }
            slot?.pointee = nil
        }
        daemon = ambit_start_daemon(
            listener.descriptor, access, completed, Unmanaged.passUnretained(self).toOpaque(), 256, 120)
        guard daemon != nil else { throw AmbitError(.storage, "The web server could not start.") }
    }

    deinit { stop() }

    /// Closes the socket, and waits for the requests in progress.
    package func stop() {
        streams.closeAll()
        if let daemon { MHD_stop_daemon(daemon) }
        daemon = nil
    }

    private static func values(_ kind: MHD_ValueKind, of connection: OpaquePointer?) -> [(name: String, value: String)]
    {
        var pairs: [(name: String, value: String)] = []
        let collect: MHD_KeyValueIterator = { context, _, name, value in
            context?.assumingMemoryBound(to: [(name: String, value: String)].self).pointee
                .append((name.map { String(cString: $0) } ?? "", value.map { String(cString: $0) } ?? ""))
            return ambit_proceed
        }
        withUnsafeMutablePointer(to: &pairs) { _ = MHD_get_connection_values(connection, kind, collect, $0) }
        return pairs
    }

    private func send(_ response: Response, on connection: OpaquePointer?) -> MHD_Result {
        let reply =
            response.events.map(reply(streaming:))
            ?? response.body.withUnsafeBytes {
                MHD_create_response_from_buffer(
                    $0.count, UnsafeMutableRawPointer(mutating: $0.baseAddress), ambit_copy_body)
            }
        defer { MHD_destroy_response(reply) }
        for (name, value) in response.headers { MHD_add_response_header(reply, name, value) }
        return MHD_queue_response(connection, UInt32(response.status), reply)
    }

    /// The library's response owns the stream, and releases it when the connection ends.
    private func reply(streaming events: EventStream) -> OpaquePointer? {
        streams.add(events)
        let read: MHD_ContentReaderCallback = { context, _, buffer, capacity in
            let endOfStream = -1
            guard let context, let buffer,
                let bytes = Unmanaged<EventStream>.fromOpaque(context).takeUnretainedValue().next(),
                bytes.count <= capacity
            else { return endOfStream }
            UnsafeMutableRawBufferPointer(start: buffer, count: capacity).copyBytes(from: bytes)
            return bytes.count
        }
        return MHD_create_response_from_callback(.max, 256, read, Unmanaged.passRetained(events).toOpaque()) {
            context in
            if let context { Unmanaged<EventStream>.fromOpaque(context).release() }
        }
    }
}
