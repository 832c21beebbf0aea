import AmbitStore
import AmbitSupport
import Foundation

/// A frame for people to read.
struct FrameText {
    let frame: Frame<Record>
    let query: Query<Record>
    let layers: [Layer]

    private static let fieldLimit = 8

    var text: String { [headline, figures, categories, rows].filter { !$0.isEmpty }.joined(separator: "\n\n") }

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
        let bins = frame.histogram.drop { $0.count == 0 }.reversed().drop { $0.count == 0 }.reversed()
        let tallest = bins.map(\.count).max() ?? 1
        let bars = bins.map { bin in
            let bar =
                bin.count == 0
                ? "" : bin.count * 40 < tallest ? "▏" : String(repeating: "█", count: bin.count * 40 / tallest)
            return ["  " + bin.low.asText, "to", bin.high.asText, bin.count.grouped, bar]
        }
        return line + "\n" + Table(bars, rightAligned: [0, 2, 3]).text
    }

    private var categories: String {
        guard let name = query.category?.name, !frame.categories.isEmpty else { return "" }
        let counts = frame.categories.prefix(20).map {
            [$0.value == .null ? "(none)" : $0.value.asText, $0.count.grouped]
        }
        return Table([[name, "COUNT"]] + counts, rightAligned: [1]).text
            + (frame.categories.count > 20 ? "\nMore values in --json." : "")
    }

    private var rows: String {
        guard !frame.rows.isEmpty else { return "" }
        let filled = layers.flatMap(\.fields).map(\.name).uniqued().filter { name in
            frame.rows.contains { $0.fields[name] ?? .null != .null }
        }
        // The fields that were asked about are never among those left out.
        let asked = filled.filter { $0 == query.measure?.name || $0 == query.sort?.field.name }
        let kept = Set(asked + filled.filter { !asked.contains($0) }.prefix(Self.fieldLimit - asked.count))
        var columns: [(title: String, value: (Record) -> FieldValue)] = [
            ("ID", { .text($0.id.description) }), ("NAME", { $0.name.map(FieldValue.text) ?? .null }),
            ("LATITUDE", { $0.coordinate.map { .number($0.latitude) } ?? .null }),
            ("LONGITUDE", { $0.coordinate.map { .number($0.longitude) } ?? .null }),
            ("TIME", { $0.time.map(FieldValue.time) ?? .null }),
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
