import Ambit

/// A feature in the manner of the Composable Architecture, whose state is fed by a live query.
///
/// Frames come in as actions from one long-running effect. Other actions steer that effect by setting its query, so
/// the effect is never restarted, and the newest query wins.
struct PlantMap {
    struct State: Equatable {
        var query = Query()
        var frame: Frame<Record>?
        var error: AmbitError?
    }

    enum Action {
        case appeared
        case viewportChanged(Viewport)
        case filterChosen(Filter<Record>?)
        case frameArrived(Result<Frame<Record>, AmbitError>)
    }

    /// With that library, this is the body of `.run { send in … }`.
    typealias Effect = @Sendable (_ send: @Sendable (Action) async -> Void) async -> Void

    /// The dependency, from `store.frames(Query())`.
    let frames: LiveFrames<Record>

    func reduce(into state: inout State, action: Action) -> Effect? {
        switch action {
        case .appeared:
            frames.query = state.query
            // It ends when its task is cancelled, as when the view goes.
            return { [frames] send in
                for await result in frames { await send(.frameArrived(result)) }
            }
        case .viewportChanged(let viewport): state.query.viewport = viewport
        case .filterChosen(let filter): state.query.filter = filter
        case .frameArrived(.success(let frame)): (state.frame, state.error) = (frame, nil)
        case .frameArrived(.failure(let error)): state.error = error
        }
        // Here rather than in an effect, since effects may run in any order. An equal query costs nothing.
        frames.query = state.query
        return nil
    }
}
