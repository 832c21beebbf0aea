#if canImport(CoreLocation)
    import Ambit
    import CoreLocation
    import Foundation

    #if canImport(UIKit)
        import UIKit
    #endif

    extension Recorder {
        /// Creates a recorder of the device's location, which carries on if the last one for this track was left on.
        ///
        /// Info.plist needs `NSLocationWhenInUseUsageDescription`, and `location` among its `UIBackgroundModes` to record
        /// in the background.
        public convenience init(layer: String, in container: StoreContainer) {
            self.init(layer: layer, in: container, source: DeviceLocations())
        }
    }

    /// Core Location as a recorder's source.
    @MainActor
    private final class DeviceLocations: NSObject, LocationSource, @preconcurrency CLLocationManagerDelegate {
        // On iOS 17 the updates say nothing of the permission, so a manager is kept for that alone.
        private var manager: CLLocationManager?
        private var permissionChanged: (@MainActor (Bool) -> Void)?
        #if canImport(UIKit)
            /// Keeps the app running in the background. After a relaunch it must be made again at once.
            private var session: CLBackgroundActivitySession?
            private var activation: (any NSObjectProtocol)?
        #endif

        func start(permissionChanged: @escaping @MainActor (Bool) -> Void) throws {
            let keys = try LocationInfoPlist(Bundle.main.infoDictionary ?? [:])
            #if canImport(UIKit)
                if keys.recordsInBackground { session = CLBackgroundActivitySession() }
                // "Allow Once" expires in the background, where iOS ignores requests. So ask again on becoming active.
                activation = NotificationCenter.default.addObserver(
                    forName: UIApplication.didBecomeActiveNotification, object: nil, queue: .main
                ) { [weak self] _ in MainActor.assumeIsolated { self?.checkPermission() } }
            #else
                _ = keys
            #endif
            (manager, self.permissionChanged) = (CLLocationManager(), permissionChanged)
            manager?.delegate = self
            checkPermission()
        }

        func deliverFixes(to receive: @escaping @MainActor (Fix) -> Void) async throws {
            for try await update in CLLocationUpdate.liveUpdates() {
                guard let location = update.location else { continue }
                receive(
                    Fix(
                        Coordinate(location.coordinate), time: location.timestamp,
                        accuracy: location.horizontalAccuracy,
                        altitude: Fix.altitude(location.altitude, verticalAccuracy: location.verticalAccuracy),
                        speed: location.speed))
            }
            // Returning would end the recording, which only the user may do. After an error the recorder tries again.
            throw AmbitError(.storage, "The device has stopped sending its location.")
        }

        func stop() {
            manager?.delegate = nil
            (manager, permissionChanged) = (nil, nil)
            #if canImport(UIKit)
                session?.invalidate()
                if let activation { NotificationCenter.default.removeObserver(activation) }
                (session, activation) = (nil, nil)
            #endif
        }

        // The manager was made on the main thread, so it calls its delegate there.
        func locationManagerDidChangeAuthorization(_ manager: CLLocationManager) { checkPermission() }

        private func checkPermission() {
            guard let manager else { return }
            switch manager.authorizationStatus {
            case .notDetermined: manager.requestWhenInUseAuthorization()
            case .denied, .restricted: permissionChanged?(false)
            default: permissionChanged?(true)
            }
        }
    }
#endif
