import AmbitStore
import AmbitSupport
import AmbitTracks

/// Whose history is asked for, and the records that it is made from.
struct Subject: Sendable {
    /// The name, if there are others to tell it from.
    let name: String?
    /// The person's device with the most fixes, under which corrections are saved. Nil for a store without a history.
    let mainDevice: DeviceID?
    /// Equal for two subjects that are made from the same devices and layers.
    let key: [DeviceID]
    let lines: [HistoryRecords.Line]
    let visits: [[StoreSnapshot.TimedRecord]]
    let journeys: [[StoreSnapshot.TimedRecord]]
    let corrections: [CorrectionRow]

    init(named name: String?, layers names: [String]?, among people: People, in records: HistoryRecords) throws {
        func isChosen(_ layer: Layer) -> Bool { names?.contains(where: layer.name.isSameName) != false }
        let timed = records.timedLayers.filter { isChosen($0.layer) || isChosen($0.track) }
        let tracks = Set(records.layers.filter(isChosen).map(\.number))
        let reached = tracks.union(timed.map(\.track.number))
        var (person, devices) = (
            people.all.first { $0.devices.contains { reached.contains($0.layer) } }, [DeviceID]?.none
        )
        if let name {
            func isNamed(_ device: DeviceID) -> Bool { device.name?.lowercased() == name.lowercased() }
            person = people.all.first { $0.name.lowercased() == name.lowercased() }
            if person == nil {
                person = people.all.first { $0.devices.contains(where: isNamed) }
                devices = person?.devices.filter(isNamed)
            }
            guard person != nil else {
                let known = (people.all.map(\.name) + people.all.flatMap(\.devices).compactMap(\.name)).uniqued()
                throw AmbitError(
                    .invalidRequest, about: name,
                    "There is no person, vehicle or device \(name.quoted). \(suggestion(for: name, among: known))")
            }
        }
        let (own, chosen) = (Set(person?.devices ?? []), Set(devices ?? person?.devices ?? []))
        func ownRecords(of layer: HistoryRecords.TimedLayer) -> [StoreSnapshot.TimedRecord] {
            let inTrack = people.fixCounts.keys.filter { $0.layer == layer.track.number }
            guard !inTrack.allSatisfy(chosen.contains) else { return layer.records }
            let devices = Set(layer.records.map(\.device)).filter {
                people.owner(ofRecordBy: $0, inTrack: layer.track.number).map(chosen.contains) == true
            }
            return layer.records.filter { devices.contains($0.device) }
        }
        self.name = devices != nil ? name : people.all.count > 1 ? person?.name : nil
        mainDevice = person?.devices[0]
        lines = records.lines.filter { chosen.contains($0.device) && tracks.contains($0.device.layer) }
        (visits, journeys) = (
            timed.filter(\.holdsVisits).map(ownRecords), timed.filter { !$0.holdsVisits }.map(ownRecords)
        )
        corrections = records.corrections.filter { own.contains($0.owner) && $0.kind != .person }
        key =
            lines.map(\.device).uniqued()
            + zip(timed.filter(\.holdsVisits) + timed.filter { !$0.holdsVisits }, visits + journeys).map {
                DeviceID(layer: $0.layer.number, name: String($1.count))
            }
    }

    /// The stays and legs, in order. Unless `time` is minus infinity, they are right only from some weeks after it.
    func episodes(from time: Double, in snapshot: StoreSnapshot) throws -> [Episode] {
        let lines = lines.filter { $0.period.upperBound >= time }
        let recorded = try HistoryRecords.parts(of: lines, in: snapshot) {
            try $0.motionSpans(of: $1, around: time ... .infinity)
        }
        let visited = visits.map { $0.compactMap { $0.period.upperBound >= time ? MotionSpan(visit: $0) : nil } }
        var episodes = StayDetector.episodes(
            of: LineMerger.merge(recorded + visited), keys: lines.map(\.key) + visited.map { _ in 0 })
        try snapshot.cancellation?.check()
        episodes.correctStays(by: corrections)
        let stated = journeys.joined().filter { $0.period.upperBound >= time }
        let modes = Dictionary(uniqueKeysWithValues: Set(stated.map(\.type)).map { ($0, TravelMode(stated: $0)) })
        ModeClassifier(
            sports: Dictionary(lines.compactMap { line in line.sport.map { (line.key, $0) } }) { first, _ in first },
            journeys: stated.compactMap { journey in modes[journey.type]?.map { (journey.period, $0) } }
                .sorted { $0.period.lowerBound < $1.period.lowerBound }
        ).classify(&episodes)
        episodes.correctModes(by: corrections)
        var clock = UTCOffsetResolver()
        for index in episodes.indices {
            if episodes[index].kind == .stay { clock.reconcile(&episodes[index]) }
            episodes[index].startClock = Int32(clock.offset(at: episodes[index].start))
            episodes[index].endClock = Int32(clock.offset(at: episodes[index].end))
        }
        return episodes
    }

    /// Like ``episodes(from:in:)`` for all of time, given those of a state that was the same until `change`.
    ///
    /// - Returns: The episodes, and how many of them are the earlier ones.
    func episodes(after earlier: [Episode], change: Double, in snapshot: StoreSnapshot) throws -> (
        all: [Episode], kept: Int
    ) {
        guard change < .infinity else { return (earlier, earlier.count) }
        // No rule looks more than three days ahead, or more than a week back from a stay or the start of a trip.
        let settled = earlier.firstIndex(endingFrom: change - 4 * 86_400)
        if let cut = (0..<settled).last(where: { earlier[$0].kind == .stay || earlier[$0].followsBreak }) {
            let recent = try episodes(from: earlier[cut].start.time - 10 * 86_400, in: snapshot)
            var joint = earlier[cut]
            // Whatever comes first in `recent` follows a break.
            joint.followsBreak = joint.followsBreak || recent.first?.start == joint.start
            if let same = recent.firstIndex(of: joint) {
                return (Array(earlier[...cut]) + recent[(same + 1)...], cut + 1)
            }
        }
        return (try episodes(from: -.infinity, in: snapshot), 0)
    }
}

extension MotionSpan {
    /// A visit that a phone has recognised, as a still span without fixes.
    fileprivate init?(visit: StoreSnapshot.TimedRecord) {
        guard let place = visit.coordinate else { return nil }
        self.init(from: visit.period.lowerBound, to: visit.period.upperBound, at: EarthPoint(place), isStill: true)
        startOffset = visit.utcOffset.map(Int32.init) ?? FixQuality.unknownOffset
        endOffset = startOffset
    }
}
