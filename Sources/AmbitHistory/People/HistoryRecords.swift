import AmbitIndex
import AmbitStore
import AmbitSupport
import AmbitTracks

/// One device's part of a layer.
struct DeviceID: Hashable, Sendable {
    let layer: Int
    let name: String?
}

extension CorrectionRow {
    var owner: DeviceID { DeviceID(layer: layer, name: device) }
}

/// All that location histories are made from, in one state of a store. It can tell how far back another state differs.
struct HistoryRecords: Sendable {
    /// The fixes of one device in one recording.
    struct Line: Sendable {
        /// The same in every state.
        let key: UInt64
        let device: DeviceID
        let sport: TravelMode?
        let blocks: Range<Int>
        let fixCount: Int
        /// Infinite for a line that is not ordered by time.
        let period: ClosedRange<Double>
    }

    /// The visits or the journeys that a phone has recognised.
    struct TimedLayer: Sendable {
        let layer: Layer
        /// The layer that it goes with, which for visits without a track is itself.
        let track: Layer
        let holdsVisits: Bool
        let records: [StoreSnapshot.TimedRecord]
    }

    let layers: [Layer]
    /// In the order of their starts, which does not depend on the order of import.
    private(set) var lines: [Line] = []
    private(set) var timedLayers: [TimedLayer] = []
    let corrections: [CorrectionRow]
    /// By the layers' numbers. A layer that has not changed keeps its state.
    private var states: [Int: IndexState] = [:]
    private let sportCount: Int

    /// Takes over from `earlier` whatever still holds.
    init(in snapshot: StoreSnapshot, after earlier: HistoryRecords?) throws {
        layers = try snapshot.layers().filter { $0.kind != .shapes }
        (corrections, sportCount) = try (snapshot.corrections(), snapshot.sportCount())
        let reusable = earlier?.sportCount == sportCount ? earlier?.lines ?? [] : []
        let known = Dictionary(reusable.map { ($0.key, $0) }) { first, _ in first }
        for layer in layers {
            let index = try snapshot.index(ofLayer: layer.number)
            states[layer.number] = index.state
            if layer.kind == .track { lines += try Self.lines(of: layer, index, in: snapshot, known: known) }
            guard let track = track(of: layer, in: snapshot) else { continue }
            let old = earlier?.states[layer.number] === index.state ? earlier?.timedLayers : nil
            let records =
                try old?.first { $0.layer.number == layer.number }?.records
                ?? snapshot.timedRecords(ofLayer: layer.number).sorted {
                    ($0.period.lowerBound, $1.period.upperBound) < ($1.period.lowerBound, $0.period.upperBound)
                }
            timedLayers.append(TimedLayer(layer: layer, track: track, holdsVisits: layer.holdsVisits, records: records))
        }
        lines.sort {
            ($0.period.lowerBound, $0.device.name ?? "", $0.key) < ($1.period.lowerBound, $1.device.name ?? "", $1.key)
        }
    }

    /// Nil unless the layer has visits or journeys.
    private func track(of layer: Layer, in snapshot: StoreSnapshot) -> Layer? {
        guard layer.holdsVisits || snapshot.holdsJourneys(layer) else { return nil }
        let suffix = layer.holdsVisits ? "_visits" : "_activities"
        return layers.first { $0.kind == .track && layer.name.isSameName(as: $0.name + suffix) }
            ?? (layer.holdsVisits ? layer : nil)
    }

    private static func lines(of layer: Layer, _ index: LayerIndex, in snapshot: StoreSnapshot, known: [UInt64: Line])
        throws -> [Line]
    {
        try index.lines.map { blocks in
            let (first, last) = (index.blocks[blocks.lowerBound], index.blocks[blocks.upperBound - 1])
            let key = first.group ^ scrambled(UInt64(layer.number))
            let origin =
                try known[key].map { ($0.device.name, $0.sport) }
                ?? index.column(.id, of: first, keeping: false).ids.first.map {
                    let (device, sport) = try snapshot.origin(ofFix: RecordID(layer: layer.number, row: $0))
                    return (device?.isEmpty == false ? device : nil, TravelMode(stated: sport))
                }
            return Line(
                key: key, device: DeviceID(layer: layer.number, name: origin?.0), sport: origin?.1, blocks: blocks,
                fixCount: index.blocks[blocks].reduce(0) { $0 + $1.count },
                period: first
                    .startTime...(first.startTime.isFinite ? Double(sortKey: last.header.lastKey.order) : .infinity))
        }
    }

    /// A time before which the fixes, visits and journeys are those of `other`. It is infinite if they all are.
    func firstChange(from other: HistoryRecords) -> Double {
        func outline(_ records: HistoryRecords) -> [[Int]] {
            [[records.sportCount], records.layers.filter { $0.kind == .track }.map(\.number)]
                + records.timedLayers.map { [$0.layer.number, $0.track.number] }
        }
        guard outline(self) == outline(other),
            timedLayers.allSatisfy({ states[$0.layer.number] === other.states[$0.layer.number] })
        else { return -.infinity }
        return layers.filter { $0.kind == .track && states[$0.number] !== other.states[$0.number] }.map { layer in
            var (new, old) = (
                (states[layer.number]?.blocks ?? [])[...], (other.states[layer.number]?.blocks ?? [])[...]
            )
            while !new.isEmpty, new.first === old.first { (new, old) = (new.dropFirst(), old.dropFirst()) }
            while !new.isEmpty, new.last === old.last { (new, old) = (new.dropLast(), old.dropLast()) }
            let shared = Set(new.map(ObjectIdentifier.init)).intersection(old.map(ObjectIdentifier.init))
            return (new + old).filter { !shared.contains(ObjectIdentifier($0)) }.map(\.startTime).min() ?? .infinity
        }.min() ?? .infinity
    }

    /// Whether the layers of places, which may name stays, are those of `other`.
    func hasSamePlaces(as other: HistoryRecords) -> Bool {
        let places = layers.filter { $0.kind == .places }
        return places == other.layers.filter { $0.kind == .places }
            && places.allSatisfy { states[$0.number] === other.states[$0.number] }
    }

    /// A part of each of some lines, such as its motion spans. `read` gets those of one layer at a time.
    static func parts<Part>(
        of lines: [Line], in snapshot: StoreSnapshot, _ read: (LayerIndex, [Range<Int>]) throws -> [[Part]]
    ) throws -> [[Part]] {
        var parts = [[Part]](repeating: [], count: lines.count)
        for (layer, positions) in Dictionary(grouping: lines.indices, by: { lines[$0].device.layer }) {
            let found = try read(snapshot.index(ofLayer: layer), positions.map { lines[$0].blocks })
            for (position, part) in zip(positions, found) { parts[position] = part }
        }
        return parts
    }
}

extension Block {
    fileprivate var startTime: Double {
        header.firstKey.order == 0 ? -.infinity : Double(sortKey: header.firstKey.order)
    }
}

extension Layer {
    /// Whether it has the visits that an import of location history makes.
    package var holdsVisits: Bool {
        kind == .places && fields.contains { $0.name == "end_time" && $0.type == .time }
            && (name.hasSuffix("_visits") || keyFields == ["time", "level"])
    }
}
