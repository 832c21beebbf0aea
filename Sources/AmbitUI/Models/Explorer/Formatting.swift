import AmbitExplorer
import AmbitSupport
import Foundation

extension ShownValue {
    /// The value, formatted for the user's locale and time zone.
    var text: String { text(locale: .autoupdatingCurrent, zone: .autoupdatingCurrent) }

    /// The links in the text. The explorer marks only http and https addresses as links.
    var links: [URL] {
        guard case .text(let pieces) = self else { return [] }
        return pieces.compactMap(\.url).uniqued().compactMap { URL(string: $0) }
    }

    func text(locale: Locale, zone: TimeZone) -> String {
        switch self {
        case .text(let pieces): pieces.map(\.text).joined()
        case .number(let value): value.formatted(.number.locale(locale))
        case .truth(let value): value ? "Yes" : "No"
        case .time(let seconds, let isBareDay, let utcOffset):
            Date(timeIntervalSince1970: seconds + Double(utcOffset ?? 0)).formatted(
                Date.FormatStyle(
                    date: .abbreviated, time: isBareDay ? .omitted : .shortened, locale: locale,
                    timeZone: isBareDay || utcOffset != nil ? .gmt : zone))
        }
    }
}

extension ActiveFilter {
    /// As in "Height: 10 to under 20".
    var title: String { "\(label): \(text.map(\.text).joined(separator: " "))" }
}

extension FieldChart.Histogram {
    /// What each edge is called.
    var edgeNames: [String] {
        edges.indices.map { index in
            (offsets.map { ShownValue.time(seconds: edges[index], isBareDay: true, utcOffset: $0[index]) }
                ?? .number(value: edges[index])).text
        }
    }
}

extension ExplorerSettings {
    func distanceText(metres: Double, locale: Locale = .autoupdatingCurrent) -> String {
        let isMetric = units.map { $0 == .metric } ?? (locale.measurementSystem == .metric)
        let (value, unit) =
            switch (isMetric, metres < (isMetric ? 1000 : 304.8)) {
            case (true, true): (metres, "m")
            case (true, false): (metres / 1000, "km")
            case (false, true): (metres / 0.3048, "ft")
            case (false, false): (metres / 1609.344, "mi")
            }
        return "\(value.formatted(.number.precision(.fractionLength(0...(value < 10 ? 1 : 0))).locale(locale))) \(unit)"
    }
}

extension PanelContent {
    /// As in "219 of 3,000 places".
    var countsText: String {
        counts.map { ($0.inView == $0.total ? "" : "\($0.inView.grouped) of ") + $0.total.counting($0.noun) }
            .joined(separator: ", ")
    }
}
