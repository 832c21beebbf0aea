import AmbitIndex

/// Counts the selected places for each cell of a window and each class, such as a map's legend has.
struct ClassDensityAggregator: Aggregator {
    /// A cell may come in several pieces. The class after the last is of the places that are in none.
    private(set) var pieces: [(cell: UInt32, count: UInt16, number: UInt8)] = []
    private let window: DensityWindow
    private let classes: [Matcher]

    /// No place may be in two classes, of which there may be 255.
    init(in window: DensityWindow, classes: [Matcher]) { (self.window, self.classes) = (window, classes) }

    func needs(node position: Int, of index: LayerIndex) -> Bool { index.tree.nodes[position].extent.placed > 0 }

    mutating func add(_ block: SelectedBlock) throws {
        guard try block.count() > 0 else { return }
        let (rows, window) = (try block.rows(), window)
        var masks: [(number: UInt8, rows: RowMask)] = []
        for (number, matcher) in classes.enumerated() where matcher.match(at: block.node) != .noRows {
            var mask = try matcher.rows(ofBlock: block.position)
            mask.formIntersection(rows)
            if !mask.isEmpty { masks.append((UInt8(number), mask)) }
        }
        try block.forEachCell(at: window.level) { column, row, run in
            var rest = rows.count(in: run)
            let cell = UInt32(window.position(column: column, row: row))
            for index in masks.indices where rest > 0 {
                guard case let count = masks[index].rows.count(in: run), count > 0 else { continue }
                pieces.append((cell, UInt16(count), masks[index].number))
                rest -= count
            }
            if rest > 0 { pieces.append((cell, UInt16(rest), UInt8(classes.count))) }
        }
    }

    mutating func merge(_ other: ClassDensityAggregator) { pieces += other.pieces }
}

/// A layer's places in view, for each cell of a grid that has any.
package struct ClassDensity {
    package struct Cell {
        /// Its place in the grid, row by row from the north-west.
        package let position: Int
        package let count: Int
        /// The class that stands for its places. It is the number of classes if none does.
        package let number: Int
    }

    package let bounds: Bounds
    package let width: Int
    package let height: Int
    package let cells: [Cell]
}

extension Plan {
    /// The density of a layer of places. A cell takes its commonest class or, if the classes `areOrdered`, its median.
    package func density(
        of layer: SelectedLayer, in viewport: Viewport, cellSize: Double, classes: [Filter<Record>], areOrdered: Bool
    ) throws -> Planned<ClassDensity> {
        let window = DensityWindow(viewport, cellSize: cellSize)
        let matchers = try matchers(forClasses: classes, in: layer)
        // Without classes, whole nodes can be counted.
        let plain = classes.isEmpty ? add(DensityAggregator(in: window), over: layer.selection) : nil
        let classed =
            classes.isEmpty ? nil : add(ClassDensityAggregator(in: window, classes: matchers), over: layer.selection)
        return answer {
            // Most of a wide view is empty, so only the cells that have places get room for their counts.
            var starts = [Int32](repeating: -1, count: window.width * window.height)
            var (positions, counts, stride) = ([Int](), [Int](), classes.count + 1)
            func add(_ count: Int, to cell: Int, inClass number: Int) {
                if starts[cell] < 0 {
                    starts[cell] = Int32(counts.count)
                    positions.append(cell)
                    counts += repeatElement(0, count: stride)
                }
                counts[Int(starts[cell]) + number] += count
            }
            for (cell, count) in plain?.result.pieces ?? [] { add(Int(count), to: Int(cell), inClass: 0) }
            for (cell, count, number) in classed?.result.pieces ?? [] {
                add(Int(count), to: Int(cell), inClass: Int(number))
            }
            let cells = positions.indices.map { index in
                let own = counts[index * stride..<(index + 1) * stride]
                let chosen = areOrdered ? own.dropLast().medianIndex : own.indices.max { own[$0] < own[$1] }
                return ClassDensity.Cell(
                    position: positions[index], count: own.reduce(0, +),
                    number: chosen.map { $0 - own.startIndex } ?? classes.count)
            }
            return ClassDensity(bounds: window.bounds, width: window.width, height: window.height, cells: cells)
        }
    }
}

extension ArraySlice<Int> {
    /// The index of the count in which the middle one of all that are counted falls. Nil if there are none.
    fileprivate var medianIndex: Int? {
        var rest = (reduce(0, +) + 1) / 2
        guard rest > 0 else { return nil }
        return firstIndex { count in
            rest -= count
            return rest <= 0
        }
    }
}
