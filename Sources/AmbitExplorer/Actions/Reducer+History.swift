import AmbitHistory
import AmbitStore
import Foundation

extension Reducer {
    /// How many points around a press on the map count as here, and the fewest metres.
    private static let (pressReach, leastReach) = (14.0, 40.0)

    mutating func perform(_ action: HistoryAction) throws {
        func date(_ seconds: Double) -> Date { Date(timeIntervalSince1970: seconds) }
        switch action {
        case .tabChosen(let tab):
            focus(on: nil)
            state.history.tab = tab
        case .drawingChosen(let drawing): state.history.drawing = drawing
        case .personChosen(let name):
            focus(on: nil)
            state.history.person = name.isEmpty ? nil : name
            _ = try zoomToChosenDays()
        case .modeToggled(let mode):
            state.history.modes = TravelMode.allCases.filter { state.history.modes.contains($0) != ($0 == mode) }
        case .placeChosen(let id): try show(place: id)
        case .dayChosen(let day):
            focus(on: nil)
            state.history.tab = .days
            try choose(daysFrom: day, through: day)
        case .focusCleared: focus(on: nil)
        case .moreWanted: state.history.listLimit = 4 * state.history.listed

        case .placeRenamed(let id, let name): try correct(.renamePlace(id, to: name), "Renamed.")
        case .placeMerged(let id, let other):
            focus(on: try correct(.mergePlace(id, into: other), "Merged.").map { .place(id: $0) })
        case .placeSplit(let id):
            focus(on: try correct(.splitPlace(id, at: nil), "Split. This is the new place.").map { .place(id: $0) })
        case .stayAdded(let day, let from, let until, let place):
            try addStay(on: day, from: from, until: until, at: place)
        case .staysMerged(let from, let through):
            try correct(.mergeStays(during: date(from)..<date(max(from, through))), "Merged.")
        case .stayReassigned(let time, let place): try correct(.reassignStay(at: date(time), to: place), "Reassigned.")
        case .stayDeleted(let time): try correct(.deleteStay(at: date(time)), "Removed the stay. Its fixes are kept.")
        case .modeChosen(let start, let end, let mode):
            let segment = state.segment
            try correct(.setMode(mode, during: date(start)..<date(max(start + 0.001, end))), "Changed the mode.")
            state.segment = segment
        case .deviceAssigned(let layer, let device, let name):
            try correct(.assignDevice(device, inLayer: layer, to: name), "Saved.")

        case .placeHidden(let id): try hide(place: id)
        case .zoneRemoved(let name):
            try store.editNow { try $0.removePrivateZone(named: name) }
            notice = .init("Exports have \(name.quoted) again.", offersUndo: true)
        }
    }

    /// Lists each time that the history came to a point. It returns false, and does nothing, unless days are shown.
    @discardableResult
    mutating func ask(about point: Coordinate) throws -> Bool {
        guard try resolve(\.showsDays) else { return false }
        let center = try point.checked()
        let metres = Self.pressReach * center.metresPerWorld / Viewport.worldWidth(at: state.camera?.zoom ?? 0)
        focus(on: .spot(center: center, metres: max(Self.leastReach, metres.rounded())))
        return true
    }

    mutating func show(place id: String) throws {
        let place = try visitedPlace(id)
        focus(on: .place(id: place.id))
        state.search = ""
        select(nil)
        guard let camera = state.camera, camera.zoom < 12 || !camera.bounds.contains(place.coordinate) else { return }
        move(to: Viewport.centered(at: place.coordinate, zoom: max(14, min(17, camera.zoom)), size: state.size))
    }

    private mutating func focus(on focus: HistoryState.Focus?) {
        (state.history.focus, state.history.listLimit, state.segment) = (focus, HistoryState.pageSize, nil)
    }

    private func visitedPlace(_ id: String) throws -> VisitedPlace {
        guard let place = try resolve({ try $0.history($0.wholeHistory()).visits(toPlace: id).place }) else {
            throw AmbitError.notFound(id)
        }
        return place
    }

    @discardableResult
    private mutating func correct(_ correction: HistoryCorrection, _ message: String) throws -> String? {
        let person = try resolve { try $0.person()?.name }
        let place = try store.editNow { [store] in try store.correct(correction, for: person, with: $0) }
        (notice, state.segment) = (.init(message, offersUndo: true), nil)
        return place
    }

    private mutating func addStay(on day: String, from: String, until: String, at id: String?) throws {
        guard let position = try id.map({ try visitedPlace($0).coordinate }) ?? state.camera?.center else { return }
        func clock(_ text: String) throws -> Date {
            guard let clock = Timestamp(iso: "\(day)T\(text):00Z") else {
                throw AmbitError(
                    .invalidRequest,
                    "A stay cannot be at \(text.quoted) on \(day.quoted); expected a time such as 14:05.")
            }
            return clock.date
        }
        func instant(_ clock: Date) -> Date {
            let zone = Atlas.timeZone(at: position)
            return clock - Double(zone.secondsFromGMT(for: clock - Double(zone.secondsFromGMT(for: clock))))
        }
        let (start, end) = try (clock(from), clock(until))
        // An earlier clock at the end is that of the next day.
        let (arrival, departure) = (instant(start), instant(end < start ? end + 86_400 : end))
        try correct(.addStay(during: arrival..<max(arrival, departure), at: position), "Added the stay.")
    }

    private mutating func hide(place id: String) throws {
        let place = try visitedPlace(id)
        let (stem, taken) = ((place.name ?? "Zone").printable, try store.read { try $0.privateZones().map(\.name) })
        let name = (1...).lazy.map { $0 == 1 ? stem : "\(stem) \($0)" }.first { !taken.contains($0) } ?? stem
        try store.editNow { try $0.addPrivateZone(PrivateZone(name, hiding: place.coordinate)) }
        notice = .init("Exports now leave out all within 200 m of \(stem.quoted).", offersUndo: true)
    }
}
