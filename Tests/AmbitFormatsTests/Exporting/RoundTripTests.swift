import Ambit
import Foundation
import Testing

@testable import TestSupport

/// What is exported imports again to the same answers.
@Suite struct RoundTripTests {
    /// All that can be asked of each layer, read with SQL and queries and not through an export. Layers are in order of
    /// kind, since GPX writes them so.
    private func contents(of store: Store, in scratch: Scratch) async throws -> [String] {
        var lines: [String] = []
        let all = try await store.layers()
        for layer in Layer.Kind.allCases.flatMap({ kind in all.filter { $0.kind == kind } }) {
            lines.append("\(layer.kind) \(layer.count) \(layer.fields.map { "\($0.name) \($0.type)" })")
            lines.append("\(layer.roles.map { "\($0) \($1)" }.sorted())")
            let rows = try await store.rows(in: layer.name).map { row in
                let fields = row.fields.map { "\($0)=\($1)" }.sorted()
                return "\(row.coordinate as Any) \(row.name as Any) \(row.time?.timeIntervalSince1970 as Any) \(fields)"
            }
            switch layer.kind {
            case .places: lines += try rows + scratch.sql("SELECT ambit_bad_position FROM \(layer.name)")
            case .shapes: lines += try rows + scratch.sql("SELECT hex(geometry), ambit_heights FROM \(layer.name)")
            case .track: lines += try rows.sorted() + tracks(of: layer.name, in: scratch)
            }
        }
        return try await lines + store.timeline().days.map { "\($0.date) \($0.distance.rounded()) \($0.stays.count)" }
    }

    /// Each track with its name and its segments, and each fix with its clock and its flag.
    private func tracks(of layer: String, in scratch: Scratch) throws -> [String] {
        try scratch.sql(
            """
            SELECT name, group_concat(fixes, ' / ') FROM (
                SELECT r.track, r.name, group_concat(
                    printf('%s %s %s %s', t.latitude, t.time, t.ambit_utc_offset, t.ambit_flag), ', ') AS fixes
                FROM \(layer) t JOIN ambit_recordings r ON r.id = t.ambit_recording GROUP BY r.id ORDER BY r.id)
            GROUP BY track ORDER BY 2
            """)
    }

    @Test(arguments: ExportFormat.allCases, 0..<10) func everythingComesBack(format: ExportFormat, seed: Int)
        async throws
    {
        var dice = Dice(seed: seed)
        let kinds =
            seed < 6 ? [Layer.Kind.allCases[seed % 3]] : (0..<seed - 4).map { _ in dice.pick(Layer.Kind.allCases) }
        let original = try await MadeUpStore(seed: seed, kinds: kinds, hasUnplaced: format != .gpx)
        let text = try await original.store.exported(as: format)
        let copy = try await Imported(text, as: "copy")
        let (before, after) = (
            try await contents(of: original.store, in: original.scratch),
            try await contents(of: copy.store, in: copy.scratch)
        )
        #expect(before.count == after.count)
        for (one, other) in zip(before, after).filter({ $0 != $1 }).prefix(1) { #expect(one == other) }
    }

    /// A tracker's invalid fix on another continent, with time enough to fly there, is no spike. Only its flag says so.
    @Test(arguments: ExportFormat.allCases) func aFlaggedFixAddsNoDistanceAfterwards(format: ExportFormat) async throws
    {
        let fixes = ["00:00,51.5,-0.1", "00:15,51.51,-0.1", "11:00,40.7,-74", "23:00,51.51,-0.1", "23:15,51.519,-0.1"]
        let rows = fixes.map { "2024-01-09T" + $0.replacing(",", with: "Z,", maxReplacements: 1) }
        let original = try await Imported((["time,lat,lon"] + rows).joined(separator: "\n"))
        func distance(_ store: Store) async throws -> Double {
            try await store.timeline().days.reduce(0) { $0 + $1.distance }
        }
        #expect(try await distance(original.store) > 11_000_000)
        try original.scratch.sql("UPDATE data SET ambit_flag = 1 WHERE ambit_id = 3")
        let copy = try await Imported(original.store.exported(as: format))
        #expect(abs(try await distance(copy.store) - 2113) < 5)
    }

    @Test(arguments: ExportFormat.allCases) func timedPlacesDoNotBecomeATrack(format: ExportFormat) async throws {
        let rows = (0..<6).map { "2024-01-09T10:0\($0)Z,51.50\($0),-0.1" }
        let original = try await Imported((["time,lat,lon"] + rows).joined(separator: "\n")) { $0.tableKind = .places }
        #expect(try await Imported(original.store.exported(as: format)).store.layerCounts() == ["data places 6"])
    }

    @Test(arguments: ExportFormat.allCases) func layersOfOneKindKeepTheirNames(format: ExportFormat) async throws {
        let original = try await Imported("name,lat,lon\nOak,1,2", as: "trees.csv")
        try await original.add("name,lat,lon\nSeat,3,4\nStool,5,6", as: "benches.csv")
        let text = try await original.store.exported(as: format)
        #expect(try await Imported(text).store.layerCounts() == ["trees places 1", "benches places 2"])
        let merged = try await Imported(text) { $0.layer = "all" }
        #expect(try await merged.values("layer") == ["trees", "benches", "benches"].map(FieldValue.text))
    }

    @Test func aTableThatHasBeenEditedLosesNoRow() async throws {
        let original = try await Imported("name,lat,lon\nOak,1,2", as: "trees.csv")
        try await original.add("name,lat,lon\nSeat,3,4", as: "benches.csv")
        let rows = try await original.store.exported(as: .csv).components(separatedBy: "\r\n")
        let sorted = try await Imported([rows[0], "7,8,Pond,ponds,", rows[2], rows[1], ""].joined(separator: "\n"))
        #expect(try await sorted.store.layerCounts() == ["trees places 1", "benches places 1", "data places 1"])
        #expect(try await Imported(rows[0] + "\n" + rows[2] + "\n").rows().map(\.name) == ["Seat"])
    }

    @Test func datesThatASpreadsheetHasRespelledAreNotGuessedAt() async throws {
        let table = try await Imported("name,planted,lat,lon\nOak,2024-03-09,1,2").store.exported(as: .csv)
        let saved = table.replacing("2024-03-09", with: "3/9/2024")
        await expectError(.badSource, "--dates") { _ = try await Imported(saved) }
        let copy = try await Imported(saved) { $0.dateOrder = .monthFirst }
        #expect(try await copy.rows().map(\.time) == [date("2024-03-09T00:00:00Z")])
    }

    @Test func segmentsAreWrittenInOrderOfTimeWithinTheirTracks() async throws {
        let tracks = [3, 1, 2].map { day in
            let segments = [8, 9].map {
                "<trkseg><trkpt lat='\(day)' lon='\($0)'><time>2024-03-0\(day)T0\($0):00:00Z</time></trkpt></trkseg>"
            }
            return "<trk><name>Run \(day)</name>\(segments.joined())</trk>"
        }
        let imported = try await Imported("<gpx>\(tracks.joined())</gpx>")
        // A store of format 1 does not say which track a segment is of.
        for change in ["SELECT 1", "UPDATE ambit_recordings SET track = NULL"] {
            try imported.scratch.sql(change)
            let marks = try await imported.store.exported(as: .gpx).matches(of: /Run \d|<trkseg>|\dT\d\d/).map(\.output)
            #expect(
                marks.joined(separator: " ")
                    == (1...3).map { "Run \($0) <trkseg> \($0)T08 <trkseg> \($0)T09" }.joined(separator: " "))
        }
    }
}
