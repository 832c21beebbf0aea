#if canImport(SwiftUI)
    import AmbitMap
    import Foundation
    import SwiftUI

    #if canImport(UIKit)
        import UIKit
    #endif

    /// A switch for a recorder, which also says why it cannot record and leads to Settings.
    public struct RecorderControl: View {
        @Environment(\.scenePhase) private var scenePhase
        private let recorder: Recorder

        /// Creates the control of `recorder`.
        public init(_ recorder: Recorder) { self.recorder = recorder }

        /// The switch and its messages.
        public var body: some View {
            VStack(alignment: .leading) {
                Toggle("Record", isOn: Bindable(recorder).isEnabled)
                if recorder.status == .awaitingPermission {
                    Text("Waiting for permission to use your location.").foregroundStyle(Color.secondary)
                }
                if let message = recorder.message { ErrorLabel(text: message) }
                #if canImport(UIKit)
                    if recorder.status == .denied, let settings = URL(string: UIApplication.openSettingsURLString) {
                        Link("Open Settings", destination: settings)
                    }
                #endif
            }
            .onChange(of: scenePhase) { _, phase in if phase == .active { recorder.writer.resume() } }
        }
    }
#endif
