import Foundation

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

/// Streams a session's one current request into a file, since a reply may be larger than memory.
final class Transfer: NSObject, URLSessionDataDelegate, @unchecked Sendable {  // `condition` guards all mutable state.
    struct State {
        var response: HTTPURLResponse?
        var received = 0
        var lastActivity = Date()
        var isOver = false
        var error: (any Error)?
        /// A fault on this side, such as a full disk.
        var ownError: (any Error)?
    }

    private let condition = NSCondition()
    private var current: (task: URLSessionTask, output: OutputFile, secrets: [String])?
    private var state = State()

    /// A redirect that would take one of the `secrets` to another host is refused.
    func start(_ task: URLSessionTask, into output: OutputFile, guarding secrets: [String]) {
        condition.withLock { (current, state) = ((task, output, secrets), State()) }
        task.resume()
    }

    /// Returns when the request is over, or after `seconds`.
    func wait(_ seconds: Double) -> State {
        condition.withLock {
            if !state.isOver { _ = condition.wait(until: Date(timeIntervalSinceNow: seconds)) }
            return state
        }
    }

    func abandon() {
        let task = condition.withLock { current.take()?.task }
        if task?.state == .running { task?.cancel() }
    }

    func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
        update(dataTask) { output in
            state.received += data.count
            do { try output.write(data) } catch { (state.ownError, state.isOver) = (error, true) }
        }
    }

    func urlSession(_ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?) {
        update(task) { _ in (state.error, state.isOver) = (error, true) }
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask, willPerformHTTPRedirection response: HTTPURLResponse,
        newRequest request: URLRequest, completionHandler: @escaping @Sendable (URLRequest?) -> Void
    ) {
        let (old, new) = (task.originalRequest?.url, request.url)
        let isUpgrade = old?.scheme == "http" && new?.scheme == "https"
        let isSameHost = old?.host == new?.host && (isUpgrade || old?.port == new?.port && old?.scheme == new?.scheme)
        var next: URLRequest? = request
        if !isSameHost { next?.setValue(nil, forHTTPHeaderField: "Authorization") }
        update(task) { _ in
            let wouldLeak =
                current?.secrets.contains { request.httpMethod == "POST" || new?.absoluteString.contains($0) == true }
                == true
            guard !["http", "https"].contains(new?.scheme) || !isSameHost && wouldLeak else {
                return
            }
            next = nil
            let target = "\(new?.scheme ?? "")://\(new?.host ?? "")"
            state.ownError = WebFailure(
                kind: .fatal,
                message: "the server redirects to \(target), which is not followed. Import its new address")
        }
        // The task now ends by itself. Cancelling it before it has heard this answer would make Foundation trap.
        completionHandler(next)
    }

    /// Ignores a task that has been given up on.
    private func update(_ task: URLSessionTask, _ change: (OutputFile) -> Void) {
        condition.withLock {
            guard let current, current.task === task, !state.isOver else { return }
            (state.response, state.lastActivity) = (task.response as? HTTPURLResponse, Date())
            change(current.output)
            if state.isOver { condition.signal() }
        }
    }
}
