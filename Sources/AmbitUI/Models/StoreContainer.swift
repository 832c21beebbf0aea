import Ambit
import AmbitMap
import AmbitSupport
import Foundation
import Observation

/// Opens an app's store in the background. A failure to open it, to import into it or to edit it is shown by the views.
///
/// Make one when the app starts, and hand it to the views with `storeContainer(_:)`.
@MainActor @Observable
public final class StoreContainer {
    enum Phase: Equatable {
        case opening
        case importing(activity: String, fraction: Double)
        case ready
        case openFailed(AmbitError)
        case importFailed(AmbitError)
    }

    /// The store, or nil while it is opening and if it would not open.
    public var store: Store? { state.source as? Store }

    private(set) var phase = Phase.opening {
        didSet { state.openError = if case .openFailed(let error) = phase { error } else { nil } }
    }
    /// The part that `@Live` reads.
    let state = SourceState()
    /// Nil for a temporary store.
    let fileURL: URL?
    private let importSource: URL?
    private let open: @Sendable () throws -> Store
    @ObservationIgnored private var opening: Task<Store, any Error>?
    @ObservationIgnored private var lastEdit: Task<Void, Never>?
    /// The sources that wait for the store to open, and the tasks that follow the others.
    @ObservationIgnored private var waitingSources: [MirrorSource] = []
    @ObservationIgnored private var followers: [Task<Void, Never>] = []

    /// Opens the store of this name in Application Support, and creates it if it is missing.
    ///
    /// - Parameters:
    ///   - name: The file's name, without its extension.
    ///   - source: A file or an address to import before the views appear, unless the store has it already.
    public convenience init(named name: String, importing source: URL? = nil) {
        self.init(at: Store.url(named: name), importing: source)
    }

    /// Opens the store of this name in Application Support with options, such as the app's migrations.
    ///
    /// - Parameters:
    ///   - name: The file's name, without its extension.
    ///   - options: How the store is opened. Its migrations run in the background, before the views appear.
    ///   - source: A file or an address to import before the views appear, unless the store has it already.
    public convenience init(named name: String, options: Store.Options, importing source: URL? = nil) {
        self.init(at: Store.url(named: name), options: options, importing: source)
    }

    /// Opens the store at `url`, and creates it and its folder if they are missing.
    ///
    /// - Parameters:
    ///   - url: The store's file.
    ///   - options: How the store uses memory and waits for others.
    ///   - source: A file or an address to import before the views appear, unless the store has it already.
    public convenience init(at url: URL, options: Store.Options = Store.Options(), importing source: URL? = nil) {
        self.init(fileURL: url, source: source) { try Store(makingFolderOf: url, options: options) }
    }

    /// Keeps mirrors of the app's own data up to date for as long as the container lives. Its view reports their failures.
    ///
    /// The store is in the Caches folder, since it can be made again, and so stays out of the user's backups.
    ///
    /// - Parameters:
    ///   - name: The file's name, without its extension.
    ///   - sources: What to mirror, each into a layer of its own.
    public convenience init(named name: String = "Mirrors", mirroring sources: MirrorSource...) {
        self.init(at: Store.url(named: name, in: .cachesDirectory))
        follow(sources)
    }

    /// Holds a store that is open already.
    public convenience init(_ store: Store) {
        self.init(fileURL: store.isInMemory ? nil : store.url, source: nil) { store }
        (state.source, phase) = (store, .ready)
    }

    /// Returns a container of a new temporary store, for previews and tests. `fill` adds its first records.
    public static func inMemory(_ fill: @escaping @Sendable (Editor) throws -> Void = { _ in }) -> StoreContainer {
        StoreContainer(fileURL: nil, source: nil) { try Store.inMemory(fill) }
    }

    private init(fileURL: URL?, source: URL?, open: @escaping @Sendable () throws -> Store) {
        (self.fileURL, importSource, self.open) = (fileURL, source, open)
        load()
    }

    deinit { for follower in followers { follower.cancel() } }

    func follow(_ sources: [MirrorSource]) {
        waitingSources += sources
        guard let store else { return }
        followers += waitingSources.map { [state] source in
            Task { await store.follow(source) { error in Task { @MainActor in state.actionError = error } } }
        }
        waitingSources = []
    }

    /// Makes edits as one transaction, after those of earlier calls. If it fails, the container's view says why.
    public func edit(_ body: @escaping @Sendable (Editor) throws -> Void) {
        lastEdit = Task { [lastEdit] in
            await lastEdit?.value
            do { try await openStore().edit(body) } catch { state.actionError = AmbitError(error) }
        }
    }

    var isShowingError: Bool {
        get { state.actionError != nil }
        set { if !newValue { state.actionError = nil } }
    }

    /// Waits for the store, and tries again if it would not open before, as on a phone that was still locked.
    func openStore() async throws -> Store {
        if let store { return store }
        let attempt = opening ?? Task { [open] in try await DispatchQueue.global(qos: .userInitiated).run(open) }
        opening = attempt
        defer { if opening == attempt { opening = nil } }
        let opened = try await attempt.value
        if store == nil { state.source = opened }
        follow([])
        if case .openFailed = phase { retry() }
        return opened
    }

    func retry() {
        switch phase {
        case .openFailed, .importFailed:
            phase = .opening
            load()
        case .opening, .importing, .ready: break
        }
    }

    /// Shows the views although the first import has failed.
    func skipImport() { if case .importFailed = phase { phase = .ready } }

    private func load() {
        Task {
            do {
                let store = try await openStore()
                if let importSource { try await importOnce(importSource, into: store) }
                phase = .ready
            } catch {
                phase = store == nil ? .openFailed(AmbitError(error)) : .importFailed(AmbitError(error))
            }
        }
    }

    private func importOnce(_ source: URL, into store: Store) async throws {
        let (steps, feed) = AsyncStream.makeStream(of: ImportProgress.self, bufferingPolicy: .bufferingNewest(1))
        let activity = BackgroundActivity()
        let job = Task {
            defer { feed.finish() }
            try await store.importOnce(source) { feed.yield($0) }
        }
        // iOS kills an app that is suspended in the middle of a write.
        activity.begin { job.cancel() }
        defer { activity.end() }
        for await step in steps { phase = .importing(activity: step.activity, fraction: step.fractionCompleted) }
        try await job.value
    }
}
