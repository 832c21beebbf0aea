import AmbitExplorer

/// The actions that wait for the explorer, in order. A run of camera, range or search actions is coalesced to the newest.
struct ActionQueue {
    private(set) var actions: [ExplorerAction] = []

    var isEmpty: Bool { actions.isEmpty }

    mutating func add(_ action: ExplorerAction) {
        // Any action that is waiting will read the latest state of the store anyway.
        if action == .refreshed, !isEmpty { return }
        while let last = actions.last, action.supersedes(last) { actions.removeLast() }
        actions.append(action)
    }

    mutating func next() -> ExplorerAction? { isEmpty ? nil : actions.removeFirst() }

    /// For when an action has moved the camera. The waiting camera actions would move it back.
    mutating func removeCameraActions() { actions.removeAll(where: \.isCameraAction) }
}

extension ExplorerAction {
    /// Whether performing this action alone gives the same state as performing `earlier` and then this.
    func supersedes(_ earlier: ExplorerAction) -> Bool {
        switch (earlier, self) {
        case (_, .refreshed): false
        case (.refreshed, _), (.searchTyped, .searchTyped), (.rangeChanged, .rangeChanged): true
        case (.valueSearchTyped(let one, _), .valueSearchTyped(let other, _)): one == other
        case (_, .cameraMoved): earlier.isCameraAction
        default: false
        }
    }

    fileprivate var isCameraAction: Bool {
        switch self {
        case .cameraMoved, .cameraRested: true
        default: false
        }
    }
}
