import AmbitStore

/// Reads KML's `coordinates`. The standard puts commas within a tuple and spaces between tuples, but people mix them.
enum KMLCoordinates {
    typealias Vertex = Outline.Vertex

    private static let comma = UInt8(ascii: ",")

    /// Numbers that cannot be divided into tuples give a vertex without a position, so that none is lost in silence.
    static func vertices(_ text: ArraySlice<UInt8>) -> [Vertex] {
        // A run is the numbers that commas join, whatever spaces stand beside those.
        var runs: [[Double]] = []
        var (isOpen, areWordsTuples) = (false, true)
        let hasCommas = text.contains(comma)
        let words = text.split(whereSeparator: \.isSpace)
        for word in words {
            let numbers = word.split(separator: comma).map(number)
            if !runs.isEmpty, isOpen || word.first == comma || !hasCommas {
                runs[runs.count - 1] += numbers
            } else {
                runs.append(numbers)
            }
            isOpen = word.last == comma
            areWordsTuples = areWordsTuples && (numbers.isEmpty || (2...3).contains(numbers.count))
        }
        if runs.allSatisfy({ $0.count <= 3 }) { return runs.map { vertex($0[...]) } }
        if areWordsTuples {
            return words.map { $0.split(separator: comma).map(number) }.filter { !$0.isEmpty }.map { vertex($0[...]) }
        }
        // Some programs add a fourth number to each tuple.
        let widths = runs.allSatisfy { $0.count == 4 } && runs.count > 1 ? [4, 2] : [3, 2]
        // The wrong width takes heights for degrees, which gives impossible positions or a wild zigzag.
        let readings = widths.compactMap { divide(runs, width: $0) }
        return readings.min { meanStep($0) < meanStep($1) } ?? [vertex([])]
    }

    /// The first three numbers, however they are set apart. Empty text has none.
    static func point(_ text: ArraySlice<UInt8>) -> Vertex? {
        guard let word = text.split(maxSplits: 1, whereSeparator: \.isSpace).first else { return nil }
        let isWhole = word.split(separator: comma).count > 1 && word.last != comma
        let numbers = (isWhole && text[word.endIndex...].trimmed.first != comma ? word : text).split {
            $0.isSpace || $0 == comma
        }
        return vertex(numbers.prefix(3).map(number)[...])
    }

    private static func divide(_ runs: [[Double]], width: Int) -> [Vertex]? {
        guard runs.allSatisfy({ $0.count <= 3 || $0.count.isMultiple(of: width) }) else { return nil }
        let vertices = runs.flatMap { run in
            stride(from: 0, to: run.count, by: run.count <= 3 ? 3 : width).map {
                vertex(run[$0...].prefix(run.count <= 3 ? 3 : width))
            }
        }
        return vertices.allSatisfy { $0.coordinate.wrapped != nil } ? vertices : nil
    }

    private static func meanStep(_ path: [Vertex]) -> Double {
        let steps = zip(path, path.dropFirst()).map {
            abs($0.coordinate.latitude - $1.coordinate.latitude)
                + abs(Coordinate.wrap(longitude: $0.coordinate.longitude - $1.coordinate.longitude))
        }
        return steps.reduce(0, +) / Double(max(1, steps.count))
    }

    private static func number(_ text: ArraySlice<UInt8>) -> Double {
        NumberSpelling.decimalPoint.lenientNumber(text) ?? .nan
    }

    private static func vertex(_ numbers: ArraySlice<Double>) -> Vertex {
        let values = Array(numbers) + [.nan, .nan, .nan]
        return Vertex(coordinate: Coordinate(latitude: values[1], longitude: values[0]), z: values[2])
    }
}
