@testable import AmbitStore

extension Store {
    /// How many live queries and event streams are attached.
    var listenerCount: Int { monitor.listeners.count }
}
