import Foundation

/// Catches Ctrl-C, SIGTERM and SIGHUP, so that a command can stop cleanly. The handlers are installed on first use.
///
/// The handler writes to a pipe, which is one of the few things that a handler may do. A dispatch source would miss
/// a signal that came while it was still being set up.
struct Interruption: Sendable {
    static let shared = Interruption()

    /// Written once, before a handler can read it.
    nonisolated(unsafe) private static var writingEnd: Int32 = -1

    private let readingEnd: Int32

    private init() {
        var ends: [Int32] = [-1, -1]
        _ = pipe(&ends)
        for end in ends { _ = (fcntl(end, F_SETFD, FD_CLOEXEC), fcntl(end, F_SETFL, O_NONBLOCK)) }
        (readingEnd, Self.writingEnd) = (ends[0], ends[1])
        for number in [SIGINT, SIGTERM, SIGHUP] {
            let before = signal(number) { number in
                var number = number
                _ = write(Interruption.writingEnd, &number, 1)
            }
            // Under nohup, a closed terminal is meant to be ignored. Handlers can be compared only as numbers.
            if number == SIGHUP, unsafeBitCast(before, to: Int.self) == 1 { signal(SIGHUP, SIG_IGN) }
        }
    }

    var hasHappened: Bool { happens(within: 0) }

    func wait() { while !happens(within: -1) {} }

    private func happens(within milliseconds: Int32) -> Bool {
        var request = pollfd(fd: readingEnd, events: Int16(POLLIN), revents: 0)
        return poll(&request, 1, milliseconds) > 0
    }
}
