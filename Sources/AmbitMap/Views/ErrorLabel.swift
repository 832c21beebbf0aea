#if canImport(SwiftUI)
    import SwiftUI

    /// An error message that is shown beside the content, not in place of it.
    package struct ErrorLabel: View {
        private let text: String

        package init(text: String) { self.text = text }

        package var body: some View { Label(text, systemImage: "exclamationmark.triangle").foregroundStyle(Color.red) }
    }

    extension View {
        /// Gives the view a background that makes it readable over a map.
        package func bannerStyle() -> some View {
            padding(10).background(.regularMaterial, in: RoundedRectangle(cornerRadius: 12)).padding()
        }
    }
#endif
