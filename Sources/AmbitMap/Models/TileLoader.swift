import AmbitSupport
import AmbitTiles

/// Gives a map its tiles, on any thread.
final class TileLoader: Sendable {
    typealias Draw = @Sendable (TileID, _ scale: Int) async throws -> RasterTile

    private let latest: Locked<(draw: Draw, revision: Int)>

    fileprivate init(_ draw: @escaping Draw) { latest = Locked((draw, 0)) }

    fileprivate func replace(with draw: @escaping Draw) { latest.withLock { $0 = (draw, $0.revision + 1) } }

    /// `scale` is the screen's, which may be fractional.
    func tile(_ id: TileID, scale: Double) async throws -> RasterTile {
        while true {
            let (draw, revision) = latest.value
            let tile = try await draw(id, scale > 1 ? Int(min(4, scale).rounded(.up)) : 1)
            // A map may keep a late answer, so one for an earlier query must not reach it.
            if latest.value.revision == revision { return tile }
        }
    }
}

/// Decides when a map must load its tiles again.
///
/// MapKit then discards them all. So a first change reloads at once, and all that follow within a pause share one reload
/// at its end.
@MainActor
final class TileReloader<Row: Sendable> {
    struct Request {
        let source: any LayerSource
        let query: Query<Row>
        let style: TileStyle

        fileprivate func hasSameTiles(as other: Request) -> Bool {
            source === other.source && style == other.style
                && (query.isSame(as: other.query) || query.hasSameTiles(as: other.query))
        }
    }

    let loader: TileLoader
    private var request: Request
    private let reload: @MainActor () -> Void
    private let pause: @MainActor () async -> Void
    /// Nil while the source's changes are not being followed.
    private var subscription: Subscription?
    private var isPausing = false
    private var isStale = false
    private var isRequestNew = false

    init(_ request: Request, pause: @escaping @MainActor () async -> Void, reload: @escaping @MainActor () -> Void) {
        (self.request, self.pause, self.reload, loader) = (request, pause, reload, TileLoader(Self.drawing(request)))
        subscribe()
    }

    /// Nil stops following the source, as in the background. The next request then reloads, since it may have changed.
    func update(_ new: Request?) {
        guard let new else {
            subscription = nil
            return
        }
        let (isSame, isFollowed) = (new.hasSameTiles(as: request), subscription != nil && new.source === request.source)
        (request, isRequestNew) = (new, isRequestNew || !isSame)
        if !isFollowed { subscribe() }
        if !isSame || !isFollowed { invalidate() }
    }

    private static func drawing(_ request: Request) -> TileLoader.Draw {
        { try await request.source.tile($0, of: request.query, style: request.style, scale: $1) }
    }

    private func subscribe() {
        subscription = request.source.snapshots.provider.onChange { [weak self] in
            Task { @MainActor in self?.invalidate() }
        }
    }

    private func invalidate() {
        isStale = true
        guard !isPausing else { return }
        if isRequestNew { loader.replace(with: Self.drawing(request)) }
        (isStale, isRequestNew, isPausing) = (false, false, true)
        reload()
        Task { [weak self, pause] in
            await pause()
            guard let self else { return }
            isPausing = false
            if isStale { invalidate() }
        }
    }
}
