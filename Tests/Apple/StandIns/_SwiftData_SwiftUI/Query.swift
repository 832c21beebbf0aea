import SwiftUI

/// A file that imports both SwiftData and SwiftUI sees it. It is here for its name, which one of Ambit's types has too.
@MainActor @preconcurrency public struct Query<Element, Result>: DynamicProperty {}
