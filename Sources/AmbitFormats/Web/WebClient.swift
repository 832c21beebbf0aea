import AmbitStore
import AmbitSupport
import Foundation

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

/// A failed request. Its kind decides whether to retry.
struct WebFailure: Error {
    enum Kind {
        /// No other request will fare better.
        case fatal
        /// The server will not do this, but may do something else.
        case refused
        case overloaded, timedOut
        case throttled(seconds: Double?)
    }

    static let tokenAdvice = "If it needs a token, add token= to its URL, or pass --source-token"

    let kind: Kind
    let message: String
}

/// Fetches from one origin into temporary files. Its calls block, and give up when the import is cancelled.
final class WebClient {
    private static let longestPause = 120.0

    private let job: ImportJob
    private let timeout: Double
    /// What the user has given apart from the address.
    let token: String?
    private let credentials: String?
    /// As they are, and as a URL spells them.
    private let secrets: [String]
    private let transfer = DownloadDelegate()
    private let session: URLSession
    /// Several time-outs in a row mean that the server is gone, whatever was asked.
    private var timeouts = 0

    init(for address: WebAddress, options: ImportOptions, job: ImportJob) {
        (self.job, timeout) = (job, options.timeout)
        (token, credentials) = options.tokenIsPassword ? (nil, options.token) : (options.token, address.credentials)
        let plain = (address.secrets + [options.token ?? ""]).filter { !$0.isEmpty }
        secrets = plain + plain.map { String(WebAddress.form([("", $0)]).dropFirst()) }
        let configuration = URLSessionConfiguration.ephemeral
        // `fetch` applies its own time-out to silences, so that a slow but steady download is never cut short.
        (configuration.timeoutIntervalForRequest, configuration.urlCache) = (86_400, nil)
        session = URLSession(configuration: configuration, delegate: transfer, delegateQueue: nil)
    }

    deinit { session.invalidateAndCancel() }

    /// Downloads a whole file, and returns where it is.
    func download(_ address: WebAddress) throws -> URL {
        do {
            return try retrying { _ in try fetch(address.url(token: token), showsProgress: true) }
        } catch let failure as WebFailure {
            throw error(failure, about: address.shown)
        }
    }

    /// Retries after a transient failure. `attempt` is given the last failure, so that it can ask for less.
    func retrying<Output>(tries: Int = 3, _ attempt: (WebFailure.Kind?) throws -> Output) throws -> Output {
        var (faults, waits, last) = (0, 0, WebFailure.Kind?.none)
        while true {
            do { return try withAutoreleasePool { try attempt(last) } } catch let failure as WebFailure {
                last = failure.kind
                switch failure.kind {
                case .overloaded where faults + 1 < tries, .timedOut where faults + 1 < tries:
                    faults += 1
                    try job.pause(min(1, 0.05 * pow(2, Double(faults))))
                case .throttled(let seconds):
                    waits += 1
                    guard waits <= 6, seconds ?? 0 <= Self.longestPause else {
                        throw WebFailure(kind: .fatal, message: failure.message)
                    }
                    job.progress.report("Waiting for the server")
                    try job.pause(seconds ?? pow(2, Double(waits - 1)))
                default: throw failure
                }
            }
        }
    }

    /// Makes one request.
    func fetch(_ url: URL?, form: String? = nil, showsProgress: Bool = false) throws -> URL {
        guard let url else { throw WebFailure(kind: .fatal, message: "it is not a well-formed address") }
        var request = URLRequest(url: url)
        request.setValue("Ambit", forHTTPHeaderField: "User-Agent")
        if let credentials {
            request.setValue(
                "Basic " + Data(credentials.utf8).base64EncodedString(), forHTTPHeaderField: "Authorization")
        }
        if let form {
            (request.httpMethod, request.httpBody) = ("POST", Data(form.utf8))
            request.setValue("application/x-www-form-urlencoded", forHTTPHeaderField: "Content-Type")
        }
        let (output, task) = (try job.workspace.newFile(), session.dataTask(with: request))
        transfer.start(task, into: output, guarding: secrets)
        defer { transfer.abandon() }
        while true {
            let state = transfer.wait(0.05)
            try job.checkCancellation()
            if showsProgress, let expected = state.response?.expectedContentLength, expected > 0 {
                job.progress.report("Downloading", share: Double(state.received) / Double(expected))
            }
            if state.isOver {
                timeouts = 0
                try check(state)
                return output.url
            }
            guard -state.lastActivity.timeIntervalSinceNow < timeout else {
                timeouts += 1
                throw WebFailure(
                    kind: timeouts > 3 ? .fatal : .timedOut, message: "the server sent nothing for \(timeout.asText) s"
                )
            }
        }
    }

    func error(_ failure: WebFailure, about name: String) -> AmbitError {
        let message = withoutSecrets(failure.message)
        return AmbitError(
            .badSource, about: name, "\(name): \(message)\(message.hasSuffix("?") || message.hasSuffix(".") ? "" : ".")"
        )
    }

    /// A server may repeat the request in its message, secrets and all.
    func withoutSecrets(_ message: String) -> String {
        String(secrets.reduce(message) { $0.replacing($1, with: "…") }.prefix(400)).printable
    }

    private func check(_ state: DownloadDelegate.State) throws {
        if let error = state.ownError { throw error }
        guard let response = state.response else {
            let code = (state.error as? URLError)?.code
            let isUnreachable =
                code == .cannotFindHost || code == .cannotConnectToHost || code == .notConnectedToInternet
            throw WebFailure(
                kind: isUnreachable ? .fatal : .overloaded,
                message: "the server cannot be reached: \(state.error?.localizedDescription ?? "no reply")")
        }
        let (status, said) = (response.statusCode, "the server answered HTTP \(response.statusCode)")
        let pause = response.value(forHTTPHeaderField: "Retry-After").flatMap(Double.init).flatMap {
            $0 >= 0 ? $0 : nil
        }
        switch status {
        case 200..<300: break
        case 401, 403, 498, 499: throw WebFailure(kind: .fatal, message: "\(said). \(WebFailure.tokenAdvice)")
        case _ where status == 429 || status == 503 && pause != nil:
            throw WebFailure(kind: .throttled(seconds: pause), message: "\(said), too many requests")
        case 408, 500...: throw WebFailure(kind: .overloaded, message: said)
        default: throw WebFailure(kind: .refused, message: said + (status == 404 ? ", not found" : ""))
        }
        // The length that a server states is that of the compressed body.
        let isShort =
            response.value(forHTTPHeaderField: "Content-Encoding") == nil
            && state.received < response.expectedContentLength
        guard state.error == nil, !isShort else {
            throw WebFailure(
                kind: .overloaded, message: "the download broke off after \(state.received.counting("byte"))")
        }
    }
}

/// Streams a session's one current request into a file, since a reply may be larger than memory.
final class DownloadDelegate: NSObject, URLSessionDataDelegate, @unchecked Sendable {  // Guarded by `condition`.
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
        // The task now ends by itself. Cancelling it before this handler is called would make Foundation trap.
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
