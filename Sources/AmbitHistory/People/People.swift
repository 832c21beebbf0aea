import AmbitStore
import AmbitTracks

/// Sorts a store's devices into people and vehicles: as the user has said, and otherwise by where they were.
struct People: Sendable {
    struct Person: Sendable {
        var name: String
        /// The one with the most fixes first.
        var devices: [DeviceID]
        /// Whether the user has given the name.
        let isNamed: Bool
    }

    private struct Device {
        let id: DeviceID
        let lines: [HistoryRecords.Line]
        let fixCount: Int
        let period: ClosedRange<Double>
    }

    /// Those of the earliest layer first, and among them the one with the most fixes.
    private(set) var all: [Person] = []
    private(set) var fixCounts: [DeviceID: Int] = [:]
    private var comparisons: [[DeviceID]: DeviceComparison] = [:]

    /// `earlier` is from a state that was the same until `change`.
    init(of records: HistoryRecords, in snapshot: StoreSnapshot, after earlier: People?, change: Double) throws {
        let devices = Self.devices(of: records)
        var names: [DeviceID: String] = [:]
        for correction in records.corrections where correction.kind == .person {
            names[correction.owner] = correction.value
        }
        var loaded: [DeviceID: (period: ClosedRange<Double>, spans: [MotionSpan])] = [:]
        func spans(of device: Device, around period: ClosedRange<Double>) throws -> [MotionSpan] {
            if let known = loaded[device.id], period.clamped(to: known.period) == period { return known.spans }
            // Among many devices, each is compared with most of the others.
            let period = devices.count > 4 && change == -.infinity ? -.infinity ... .infinity : period
            let lines = try HistoryRecords.parts(of: device.lines, in: snapshot) {
                try $0.motionSpans(of: $1, around: period)
            }
            let spans =
                lines.count == 1 && device.period.lowerBound.isFinite
                ? lines[0] : lines.joined().sorted { $0.start < $1.start }
            loaded[device.id] = (period, spans)
            return spans
        }
        var groups: [(name: String?, devices: [Device])] = []
        for device in devices {
            fixCounts[device.id] = device.fixCount
            let name = names[device.id]
            var best: (group: Int, evidence: (Int, Int))?
            for (index, group) in groups.enumerated() where group.name?.lowercased() == name?.lowercased() {
                let found = try group.devices.filter { name == nil && $0.period.overlaps(device.period) }.map { other in
                    let pair = [other, device].sorted {
                        ($0.id.layer, $0.id.name ?? "") < ($1.id.layer, $1.id.name ?? "")
                    }
                    let comparison = try DeviceComparison(
                        during: other.period.clamped(to: device.period), after: earlier?.comparisons[pair.map(\.id)],
                        change: change
                    ) { period in try pair.map { try spans(of: $0, around: period) } }
                    comparisons[pair.map(\.id)] = comparison
                    return comparison
                }
                let evidence = found.reduce((0, 0)) { ($0.0 + $1.tally.travelledTogether, $0.1 + $1.tally.together) }
                if !found.contains(where: \.areApart), evidence > best?.evidence ?? (-1, -1) {
                    best = (index, evidence)
                }
            }
            if let best { groups[best.group].devices.append(device) } else { groups.append((name, [device])) }
        }
        all = groups.map { Person(name: $0.name ?? "", devices: $0.devices.map(\.id), isNamed: $0.name != nil) }
        all.sort { ($0.devices.map(\.layer).min() ?? 0) < ($1.devices.map(\.layer).min() ?? 0) }
        nameTheRest(in: records.layers)
    }

    /// The one with the most fixes first. Visits without a track count as a device without fixes.
    private static func devices(of records: HistoryRecords) -> [Device] {
        let recorded = Dictionary(grouping: records.lines, by: \.device).map { id, lines in
            Device(
                id: id, lines: lines, fixCount: lines.reduce(0) { $0 + $1.fixCount },
                period: lines[0].period.lowerBound...(lines.map(\.period.upperBound).max() ?? .infinity))
        }
        let others = records.timedLayers.filter { timed in
            timed.holdsVisits && !recorded.contains { $0.id.layer == timed.track.number }
        }
        return
            (recorded
            + others.map {
                Device(id: DeviceID(layer: $0.track.number, name: nil), lines: [], fixCount: 0, period: 0...0)
            })
            .sorted { ($1.fixCount, $0.id.layer, $0.id.name ?? "") < ($0.fixCount, $1.id.layer, $1.id.name ?? "") }
    }

    /// A person who has a track to themselves is called after it, and any other after their device.
    private mutating func nameTheRest(in layers: [Layer]) {
        var taken = Set(all.map { $0.name.lowercased() })
        for index in all.indices where !all[index].isNamed {
            let device = all[index].devices[0]
            let layer = layers.first { $0.number == device.layer }?.name ?? ""
            let isShared = all.count { $0.devices.contains { $0.layer == device.layer } } > 1
            let stem = isShared ? device.name ?? layer : layer
            all[index].name =
                (1...).lazy.map { $0 == 1 ? stem : "\(stem) \($0)" }.first { !taken.contains($0.lowercased()) } ?? stem
            taken.insert(all[index].name.lowercased())
        }
    }

    /// The device that a visit or a journey goes with: its own, or else the one of its track with the most fixes.
    func owner(ofRecordBy device: String?, inTrack track: Int) -> DeviceID? {
        let own = DeviceID(layer: track, name: device)
        guard device == nil || fixCounts[own] == nil else { return own }
        return fixCounts.filter { $0.key.layer == track }.max {
            ($0.value, $1.key.name ?? "") < ($1.value, $0.key.name ?? "")
        }?.key
    }
}
