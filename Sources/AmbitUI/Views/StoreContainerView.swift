#if canImport(SwiftUI)
    import Ambit
    import AmbitMap
    import SwiftUI

    extension View {
        /// Gives the views inside their store, which they can also read with `@Environment(StoreContainer.self)`.
        ///
        /// Until the store is open and its first import is done, it shows the progress, or the failure and a way to try
        /// again. It also reports the failures of ``StoreContainer/edit(_:)``.
        public func storeContainer(_ container: StoreContainer) -> some View {
            StoreContainerView(container: container, content: self)
        }
    }

    private struct StoreContainerView<Content: View>: View {
        @Bindable var container: StoreContainer
        let content: Content

        var body: some View {
            ZStack {
                switch container.phase {
                case .opening:
                    ProgressView()
                case .importing(let activity, let fraction):
                    ProgressView(activity, value: fraction).padding()
                case .ready:
                    content.id(ObjectIdentifier(container))
                case .openFailed(let error):
                    FailureView(title: "The Store Cannot Be Opened", error: error) {
                        Button("Try Again") { container.retry() }
                    }
                case .importFailed(let error):
                    FailureView(title: "The Import Failed", error: error) {
                        Button("Try Again") { container.retry() }
                        Button("Continue Without It") { container.skipImport() }
                    }
                }
            }
            .environment(container)
            .environment(container.state)
            .alert("Something Went Wrong", isPresented: $container.isShowingError) {
                Button("OK") {}
            } message: {
                Text(container.state.actionError?.description ?? "")
            }
        }
    }

    /// An error that is shown in place of the content.
    struct FailureView<Actions: View>: View {
        let title: String
        let error: AmbitError
        @ViewBuilder let actions: Actions

        var body: some View {
            ContentUnavailableView {
                Label(title, systemImage: "exclamationmark.triangle")
            } description: {
                Text(error.description)
            } actions: {
                actions
            }
        }
    }
#endif
