import AmbitServer
import AmbitStore
import AmbitSupport
import Foundation

/// A frame for people to read.
struct FrameText {
    let frame: Frame<Record>
    let query: Query<Record>
    let layers: [Layer]

    private static let fieldLimit = 8

    var text: String {
        ([headline, figures, categories] + frame.facets.map(Self.text(of:)) + [rows]).filter { !$0.isEmpty }.joined(
            separator: "\n\n")
    }

    private var headline: String {
        let counts = [(frame.count, "place"), (frame.fixCount, "fix"), (frame.shapeCount, "shape")].filter { $0.0 > 0 }
            .map { $0.counting($1) }
        let flagged = frame.flaggedCount > 0 ? " (\(frame.flaggedCount.counting("flagged fix")))" : ""
        let found = counts.isEmpty ? "Nothing" : counts.joined(separator: ", ") + flagged
        guard query.viewport != nil else { return counts.isEmpty ? "Nothing found." : found + "." }
        let drawn = [(frame.markers.count, "marker"), (frame.lines.count, "line")].filter { $0.0 > 0 }.map {
            $0.counting($1)
        }
        return
            "\(found) in view\(drawn.isEmpty ? "" : ", drawn as \(drawn.joined(separator: " and ")) at zoom \(Self.rounded(frame.zoom, digits: 3))")."
    }

    private var figures: String {
        guard let summary = frame.summary, let name = query.measure?.name.printable else { return "" }
        guard let mean = summary.mean, let least = summary.minimum, let most = summary.maximum else {
            return "\(name): no values."
        }
        let line =
            "\(name): \(summary.count.counting("value")), mean \(Self.rounded(mean)), min \(least.asText), max \(most.asText), sum \(Self.rounded(summary.sum, digits: 15))"
        let quantiles = summary.quantiles.sorted { $0.key < $1.key }.map {
            ", \($0.key == 0.5 ? "median" : "quantile \($0.key.asText)") \(Self.rounded($0.value))"
        }
        return line + quantiles.joined() + "\n" + Self.bars(frame.histogram) { $0.asText }
    }

    private var categories: String { query.category.map { Self.table(of: frame.categories, named: $0.name) } ?? "" }

    private static func text(of facet: FacetCounts) -> String {
        guard facet.type == .number || facet.type == .time else {
            return table(of: facet.values, missing: facet.missing, named: facet.field)
        }
        let count = facet.bins.reduce(0) { $0 + $1.count }
        let title =
            "\(facet.field.printable): \(count.counting("value"))\(facet.missing > 0 ? ", \(facet.missing.grouped) missing" : "")"
        return count == 0 ? title : title + "\n" + bars(facet.bins) { facet.edge($0).asText }
    }

    private static func bars(_ all: [HistogramBin], edge: (Double) -> String) -> String {
        let bins = all.drop { $0.count == 0 }.reversed().drop { $0.count == 0 }.reversed()
        let tallest = bins.map(\.count).max() ?? 1
        let bars = bins.map { bin in
            let bar =
                bin.count == 0
                ? "" : bin.count * 40 < tallest ? "▏" : String(repeating: "█", count: bin.count * 40 / tallest)
            let span =
                switch bin.openEnd {
                case .low: ["  ", "under", edge(bin.high)]
                case .high: ["  " + edge(bin.low), "up", ""]
                case nil: ["  " + edge(bin.low), "to", edge(bin.high)]
                }
            return span + [bin.count.grouped, bar]
        }
        return Table(bars, rightAligned: [0, 2, 3]).text
    }

    private static func table(of values: [CategoryCount], missing: Int = 0, named name: String) -> String {
        let counts =
            values.prefix(20).map { [$0.value == .null ? "(none)" : $0.value.asText, $0.count.grouped] }
            + (missing > 0 ? [["(none)", missing.grouped]] : [])
        guard !counts.isEmpty else { return "" }
        return Table([[name, "COUNT"]] + counts, rightAligned: [1]).text
            + (values.count > 20 ? "\nMore values in --json." : "")
    }

    private var rows: String {
        guard !frame.rows.isEmpty else { return "" }
        let filled = layers.flatMap(\.fields).map(\.name).uniqued().filter { name in
            frame.rows.contains { $0.fields[name] ?? .null != .null }
        }
        // The fields that were asked about are never among those left out.
        let asked = filled.filter { name in
            name == query.measure?.name || query.sorts.contains { $0.field.name == name }
        }
        let kept = Set(asked + filled.filter { !asked.contains($0) }.prefix(max(0, Self.fieldLimit - asked.count)))
        var columns: [(title: String, value: (Record) -> FieldValue)] = [
            ("ID", { .text($0.id.description) }), ("NAME", { $0.name.map(FieldValue.text) ?? .null }),
            ("LATITUDE", { $0.coordinate.map { .number($0.latitude) } ?? .null }),
            ("LONGITUDE", { $0.coordinate.map { .number($0.longitude) } ?? .null }),
            ("TIME", { $0.time.map(FieldValue.time) ?? .null }),
            ("METRES", { $0.distance.map { .number($0.rounded()) } ?? .null }),
        ]
        columns = columns.filter { column in frame.rows.contains { column.value($0) != .null } }
        columns += filled.filter(kept.contains).map { name in (name, { $0.fields[name] ?? .null }) }
        let cells = frame.rows.map { row in
            columns.map { $0.value(row).asText }.map { $0.count > 36 ? $0.prefix(35) + "…" : $0 }
        }
        let numeric = columns.indices.filter { column in frame.rows.contains { columns[column].value($0).double != nil }
        }
        let hidden =
            filled.count > kept.count ? "\n\((filled.count - kept.count).counting("more field")) in --json." : ""
        return Table([columns.map(\.title)] + cells, rightAligned: Set(numeric)).text + hidden
    }

    private static func rounded(_ value: Double, digits: Int = 7) -> String {
        (Double(String(format: "%.\(digits)g", value)) ?? value).asText
    }
}
