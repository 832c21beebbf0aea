import Foundation

/// The system's warnings that memory is running short. iOS ends the apps that do not then give some back.
package enum MemoryPressure {
    /// They are notified of each warning, on any thread. Only Apple's systems give any.
    package static let listeners: Listeners = {
        let listeners = Listeners()
        #if canImport(Darwin)
            let source = DispatchSource.makeMemoryPressureSource(eventMask: [.warning, .critical], queue: .global())
            // The handler holds its source, so that it lasts as long as the process.
            source.setEventHandler { withExtendedLifetime(source) { listeners.notify() } }
            source.activate()
        #endif
        return listeners
    }()
}
