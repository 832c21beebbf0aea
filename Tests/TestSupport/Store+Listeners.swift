@testable import AmbitStore

extension Store {
    /// How many live queries and event streams are attached.
    var listenerCount: Int { monitor.listeners.count }
}

extension Store {
    /// Whether `condition` comes true, which is tested now and after each commit.
    func eventually(isolation: isolated (any Actor)? = #isolation, _ condition: () -> Bool) async -> Bool {
        let (commits, feed) = AsyncStream.makeStream(of: Void.self, bufferingPolicy: .bufferingNewest(1))
        let subscription = onChange { feed.yield() }
        defer { withExtendedLifetime(subscription) {} }
        feed.yield()
        for await _ in commits where condition() { return true }
        return false
    }
}
