import AmbitStore
import AmbitSupport
import Foundation

/// The rows that a user's correction adds to the store and takes from it. Making it changes nothing.
struct CorrectionPlan {
    private static let longestName = 200

    private var added: [CorrectionRow] = []
    private var removed: [Int] = []
    private let history: History
    private let index: PlaceIndex
    private let device: DeviceID

    /// - Returns: The id of the place that the correction has made or changed, if it is about one.
    static func perform(
        _ correction: HistoryCorrection, for person: String?, in snapshot: StoreSnapshot, with editor: Editor
    ) throws -> String? {
        switch correction {
        case .remove(let id):
            guard try !editor.deleteCorrection(id) else { return nil }
            throw AmbitError(.notFound, about: String(id), "There is no correction \(id).")
        case .assignDevice(let device, let layer, let name):
            try assign(device, inLayer: layer, to: name, in: snapshot, with: editor)
            return nil
        default:
            var plan = try CorrectionPlan(History(HistoryQuery(person: person), in: snapshot))
            let place = try plan.add(correction)
            for id in plan.removed { try editor.deleteCorrection(id) }
            for row in plan.added { try editor.add(row) }
            return place
        }
    }

    private init(_ history: History) throws {
        guard let device = history.subject.mainDevice else {
            throw AmbitError(
                .invalidRequest, "The store has no location history to correct; expected fixes with times.")
        }
        (self.history, self.device, index) = (history, device, try history.placeDescriber().index)
    }

    private var episodes: [Episode] { history.episodes }
    private var saved: [CorrectionRow] { history.subject.corrections }

    private mutating func add(_ correction: HistoryCorrection) throws -> String? {
        switch correction {
        case .renamePlace(let id, let name):
            let place = try pin(place(id))
            remove { $0.kind == .name && $0.place == place.id }
            if let name = try Self.checked(name) { add(.name, at: place.point, place: place.id, value: name) }
            return place.id
        case .mergePlace(let id, let other): return try merge(place(id), into: place(other))
        case .splitPlace(let id, let point): return try split(place(id), at: point)
        case .addStay(let times, let coordinate):
            try coordinate.check(in: "a stay")
            let (point, period) = (EarthPoint(coordinate), try Self.period(times))
            // A place keeps its id, though this may be its first stay now, or take the place of that.
            for place in index.places
            where episodes[place.stays[0]].overlap(with: period) > 0 && place.stays.count > 1
                || place.point.metres(to: point) <= PlaceIndex.reach
            {
                pin(place)
            }
            add(.stay, at: point, during: period)
            return nil
        case .mergeStays(let times): return try mergeStays(during: Self.period(times))
        case .reassignStay(let time, let id):
            let (stay, target) = (try stay(at: time), try pin(place(id)))
            add(.assignment, at: episodes[stay].start.point, during: times(of: stay), place: target.id)
            return target.id
        case .deleteStay(let time):
            deleteStay(try stay(at: time))
            return nil
        case .setMode(let mode, let times):
            let period = try Self.period(times)
            guard !episodes.legs(during: period).isEmpty else { throw Self.nothing("travel", during: period) }
            remove { $0.kind == .mode && $0.period?.clamped(to: period) == $0.period }
            add(.mode, during: period, value: mode.rawValue)
            return nil
        case .assignDevice, .remove: return nil
        }
    }

    private mutating func merge(_ place: PlaceIndex.Place, into target: PlaceIndex.Place) throws -> String {
        guard place.id != target.id else {
            throw AmbitError(
                .invalidRequest, about: place.id, "The place \(place.id.quoted) cannot be merged into itself.")
        }
        pin(target)
        if !isPinned(place) { for part in place.parts { add(.anchor, at: part.point, place: target.id) } }
        for var row in saved where row.place == place.id {
            removed.append(row.id)
            row.place = target.id
            if row.kind != .name || target.userName == nil { added.append(row) }
        }
        return target.id
    }

    /// Divides the stays between two middles, each of which then moves to the mean of its stays (Lloyd's method).
    private mutating func split(_ place: PlaceIndex.Place, at coordinate: Coordinate?) throws -> String {
        try coordinate?.check(in: "a place")
        let (stays, episodes) = (place.parts.flatMap(\.stays).sorted(), episodes)
        func furthest(from point: EarthPoint) -> EarthPoint {
            stays.map { episodes[$0].start.point }.max { $0.metres(to: point) < $1.metres(to: point) } ?? point
        }
        var leaving = coordinate.map(EarthPoint.init) ?? furthest(from: place.point)
        var (staying, moved) = (furthest(from: leaving), Set<Int>())
        for _ in 0..<10 {
            moved = Set(
                stays.filter {
                    episodes[$0].start.point.metres(to: leaving) < episodes[$0].start.point.metres(to: staying)
                })
            guard !moved.isEmpty, moved.count < stays.count else {
                throw AmbitError(
                    .invalidRequest, about: place.id,
                    "The place \(place.id.quoted) cannot be split there; expected stays at two spots.")
            }
            leaving = PlaceIndex.middle(of: moved.sorted(), in: episodes)
            staying = PlaceIndex.middle(of: stays.filter { !moved.contains($0) }, in: episodes)
        }
        // Unless the user has pointed, the name stays with the greater part.
        if coordinate == nil, 2 * moved.count > stays.count { moved = Set(stays).subtracting(moved) }
        let used = Set(index.places.map(\.id) + saved.compactMap(\.place))
        let id = PlaceIndex.unusedID(ofStay: episodes[moved.min() ?? 0], isUsed: used.contains)
        remove { $0.kind == .anchor && $0.place == place.id }
        for part in place.parts {
            for (owner, members) in [
                (place.id, part.stays.filter { !moved.contains($0) }), (id, part.stays.filter(moved.contains)),
            ] where !members.isEmpty {
                add(.anchor, at: PlaceIndex.middle(of: members, in: episodes), place: owner)
            }
        }
        return id
    }

    private mutating func mergeStays(during period: ClosedRange<Double>) throws -> String {
        let stays = episodes.indices(around: period).filter {
            episodes[$0].kind == .stay && episodes[$0].overlap(with: period) >= 0
        }
        guard stays.count >= 2, let longest = stays.max(by: { episodes[$0].seconds < episodes[$1].seconds }) else {
            throw Self.nothing("second stay", during: period)
        }
        let place = pin(index.places[index.place(ofStay: longest)])
        add(
            .stay, at: episodes[longest].start.point,
            during: episodes[stays[0]].start.time...episodes[stays[stays.count - 1]].end.time, place: place.id)
        return place.id
    }

    private mutating func deleteStay(_ stay: Int) {
        // Taking back a stay that the user added also brings back what it replaced.
        if let own = saved.last(where: { $0.kind == .stay && $0.place == nil && $0.period == times(of: stay) }) {
            return removed.append(own.id)
        }
        let place = index.places[index.place(ofStay: stay)]
        if place.stays.count > 1, place.stays[0] == stay { pin(place) }
        add(.noStay, at: episodes[stay].start.point, during: times(of: stay))
    }

    private static func assign(
        _ device: String?, inLayer name: String, to person: String?, in snapshot: StoreSnapshot, with editor: Editor
    ) throws {
        let state = try HistoryCache.of(snapshot).state(in: snapshot)
        guard let layer = state.records.layers.first(where: { $0.name.isSameName(as: name) }) else {
            throw AmbitError.unknownLayer(name, among: state.records.layers.map(\.name))
        }
        let id = DeviceID(layer: layer.number, name: device)
        guard state.people.fixCounts[id] != nil else {
            let known = state.people.fixCounts.keys.filter { $0.layer == layer.number }.compactMap(\.name).sorted()
            throw AmbitError(
                .notFound, about: device,
                "The layer \(name.quoted) has no fixes \(device.map { "of the device \($0.quoted)" } ?? "without a device"). \(suggestion(for: device ?? "", among: known))"
            )
        }
        for row in state.records.corrections where row.kind == .person && row.owner == id {
            try editor.deleteCorrection(row.id)
        }
        if let person = try checked(person) {
            try editor.add(CorrectionRow(.person, layer: id.layer, device: device, value: person))
        }
    }

    /// Anchors a place where it is, so that its id holds whatever happens to its first stay.
    @discardableResult
    private mutating func pin(_ place: PlaceIndex.Place) -> PlaceIndex.Place {
        if !isPinned(place) { add(.anchor, at: place.point, place: place.id) }
        return place
    }

    private func isPinned(_ place: PlaceIndex.Place) -> Bool {
        saved.contains { $0.kind == .anchor && $0.place == place.id }
    }

    private func place(_ id: String) throws -> PlaceIndex.Place {
        index.places[try history.existingPlace(id, in: index)]
    }

    /// Times are shown to the second, so one may be that much before the stay that it names.
    private func stay(at date: Date) throws -> Int {
        let time = try Self.seconds(date)
        guard let stay = episodes.indices(around: time...time + 1).last(where: { episodes[$0].kind == .stay }) else {
            throw AmbitError(.notFound, "There is no stay at \(Timestamp(date).iso).")
        }
        return stay
    }

    private func times(of stay: Int) -> ClosedRange<Double> { episodes[stay].start.time...episodes[stay].end.time }

    private mutating func add(
        _ kind: CorrectionRow.Kind, at point: EarthPoint? = nil, during period: ClosedRange<Double>? = nil,
        place: String? = nil, value: String? = nil
    ) {
        added.append(
            CorrectionRow(
                kind, layer: device.layer, device: device.name, coordinate: point?.coordinate, period: period,
                place: place, value: value))
    }

    private mutating func remove(where isRemoved: (CorrectionRow) -> Bool) {
        removed += saved.filter(isRemoved).map(\.id)
    }

    /// A name without the spaces around it, or nil for a blank one.
    private static func checked(_ name: String?) throws -> String? {
        guard let name = name?.trimmingCharacters(in: .whitespacesAndNewlines), !name.isEmpty else { return nil }
        guard name.count <= longestName, name.printable == name else {
            throw AmbitError(
                .invalidRequest, about: "name",
                "The name \(name.quoted) cannot be used; expected one line of up to \(longestName) characters.")
        }
        return name
    }

    private static func seconds(_ date: Date) throws -> Double {
        guard Timestamp.range.contains(date.timeIntervalSince1970) else {
            throw AmbitError(
                .invalidRequest,
                "A correction's time is \(date.timeIntervalSince1970.asText) seconds from 1970; expected one in the years 0 to 9999."
            )
        }
        return date.timeIntervalSince1970
    }

    private static func period(_ times: Range<Date>) throws -> ClosedRange<Double> {
        let period = try seconds(times.lowerBound)...seconds(times.upperBound)
        guard !times.isEmpty, period.upperBound - period.lowerBound <= 366 * 86_400 else {
            throw AmbitError(
                .invalidRequest,
                "A correction cannot last \(period.asText); expected an end after its start, and within a year of it.")
        }
        return period
    }

    private static func nothing(_ what: String, during period: ClosedRange<Double>) -> AmbitError {
        AmbitError(.notFound, "There is no \(what) \(period.asText).")
    }
}

extension ClosedRange<Double> {
    fileprivate var asText: String {
        "from \(Timestamp(seconds: lowerBound.rounded(.down)).iso) to \(Timestamp(seconds: upperBound.rounded(.down)).iso)"
    }
}

extension StoreSnapshot {
    package func savedCorrections() throws -> [SavedCorrection] {
        let layers = Dictionary(uniqueKeysWithValues: try layers().map { ($0.number, $0.name) })
        return try corrections().map { row in
            let (times, place, value) = (row.period?.asText ?? "", row.place ?? "", row.value ?? "")
            let position = row.coordinate.map { "\($0.longitude.asText),\($0.latitude.asText)" } ?? ""
            let text =
                switch row.kind {
                case .person:
                    "\(row.device.map { "The device \($0.quoted) of" } ?? "The track") \((layers[row.layer] ?? "").quoted) belongs to \(value.quoted)."
                case .anchor: "The stays at \(position) are the place \(place)."
                case .name: "The place \(place) is called \(value.quoted)."
                case .stay: "There was one stay at \(position) \(times)."
                case .noStay: "There was no stay \(times)."
                case .assignment: "The stay \(times) was at the place \(place)."
                case .mode: "The mode \(times) was \(value.printable)."
                }
            return SavedCorrection(id: row.id, description: text)
        }
    }
}
