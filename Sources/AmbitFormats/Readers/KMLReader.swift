import AmbitStore
import Foundation

/// Reads KML's placemarks: points are places, lines and polygons are shapes, and each `gx:Track` is a recording.
final class KMLReader: XMLHandler {
    /// A `gx:Track` lists all its times, then all its positions, then each other value, so it is held until its end.
    private struct Track {
        var times = TextColumn()
        var vertices: [Geometry3D.Vertex?] = []
        var columns: [(name: String, values: TextColumn)] = []
    }

    /// Many short texts in one buffer. An array for each would take several times the memory.
    private struct TextColumn {
        private var bytes: [UInt8] = []
        private var offsets = [0]

        /// Empty beyond the last text.
        subscript(index: Int) -> ArraySlice<UInt8> {
            index + 1 < offsets.count ? bytes[offsets[index]..<offsets[index + 1]] : []
        }

        mutating func append(_ text: ArraySlice<UInt8>) {
            bytes += text
            offsets.append(bytes.count)
        }
    }

    /// Elements whose times and positions are a camera's or a picture's, and not the placemark's.
    private static let decoration: Set = ["LookAt", "Camera", "Region", "Style", "StyleMap"]
    private static let textFields = [
        "name": "name", "description": "description", "address": "address", "phoneNumber": "phone",
    ]

    private let sink: RecordSink
    /// Whether the file is one of Ambit's own exports, whose schema says which field each element holds.
    private let isExport: Bool
    private var path: [String] = []
    private var decorationDepth = 0
    private var folders: [String?] = []
    /// The types that schemas give their fields.
    private var types: [String: String] = [:]
    private var dataName = ""

    private var isInPlacemark = false
    private var record = SourceRecord()
    private var geometry = FeatureGeometry()
    private var outline = Geometry3D()
    private var rings: [[Geometry3D.Vertex]] = []
    private var model = (latitude: Double.nan, longitude: Double.nan)
    private var track: Track?
    private var trackCount = 0
    private var joinsTracks = false

    var keepsSpaces: Bool { isExport }

    init(into sink: RecordSink, isExport: Bool = false) { (self.sink, self.isExport) = (sink, isExport) }

    func start(_ name: String, attributes: [(name: String, value: ArraySlice<UInt8>)], line: Int) {
        func attribute(_ name: String) -> String {
            String(decoding: attributes.first { $0.name == name }?.value ?? [], as: UTF8.self)
        }
        path.append(name)
        if decorationDepth > 0 || Self.decoration.contains(name) {
            decorationDepth += 1
            return
        }
        switch name {
        case "Folder": folders.append(nil)
        case "SimpleField", "SimpleArrayField":
            types[attribute("name")] = attribute("type")
        case "Placemark":
            record.reset()
            outline = Geometry3D()
            (record.line, isInPlacemark, geometry, trackCount, joinsTracks) = (line, true, FeatureGeometry(), 0, false)
        case "Data", "SimpleData": dataName = attribute("name")
        case "SimpleArrayData": track?.columns.append((attribute("name"), TextColumn()))
        case "Polygon": rings = []
        case "Track": track = Track()
        case "GroundOverlay", "ScreenOverlay", "PhotoOverlay": sink.skipEntry(name)
        default: break
        }
    }

    func end(_ name: String, text: ArraySlice<UInt8>?) throws {
        path.removeLast()
        guard decorationDepth == 0 else {
            decorationDepth -= 1
            return
        }
        if isInPlacemark { return try end(inPlacemark: name, text: text ?? []) }
        let words = text.map { String(decoding: $0, as: UTF8.self) }
        if name == "Folder" { folders.removeLast() }
        if name == "name", path.last == "Folder" { folders[folders.count - 1] = words }
        if name == "href", path.contains("NetworkLink"), let words {
            sink.note(
                "it links to \(URLSecrets(in: words).redacted.printable), which is not followed. Import that too.")
        }
    }

    private func end(inPlacemark name: String, text: ArraySlice<UInt8>) throws {
        let (names, parent) = (sink.names, path.last ?? "")
        switch (parent, name) {
        case (_, "Placemark"):
            (isInPlacemark, geometry.shape) = (false, outline.geometry)
            guard trackCount == 0 || !geometry.points.isEmpty || geometry.shape != Geometry() else { return }
            try record.add("folder", text: folders.last { $0 != nil } ?? nil, in: names)
            if outline.paths.joined().contains(where: { isHeight($0.z) }) {
                try record.addHeights(of: outline, in: names)
            }
            try sink.emit(&record, at: geometry)
        case ("Placemark", _):
            if name == "description", !isExport, try addAttributes(fromPage: text) { return }
            if let field = Self.textFields[name] { try record.add(cellName(field), text, as: .string, in: names) }
        case ("TimeStamp", "when"), ("TimeSpan", "begin"):
            try record.add(cellName("time"), Self.time(text), as: .string, in: names)
        case ("TimeSpan", "end"): try record.add("end_time", Self.time(text), as: .string, in: names)
        case ("Data", "value"), (_, "SimpleData"):
            try add(dataName, text, to: &record)
        case ("Data", "displayName"):
            if !text.isEmpty { names.hints[dataName, default: .init()].label = String(decoding: text, as: UTF8.self) }
        case ("Point", "coordinates"):
            guard let point = KMLCoordinates.point(text) else { return }
            // An export has a place's height among its data too.
            geometry.points.append((point.coordinate, isHeight(point.z) && !isExport ? point.z : .nan))
        case ("LineString", "coordinates"): outline.lines += [KMLCoordinates.vertices(text)].filter { !$0.isEmpty }
        case ("LinearRing", "coordinates"):
            guard case let ring = KMLCoordinates.vertices(text), !ring.isEmpty else { return }
            guard path.contains("Polygon") else { return outline.polygons.append([ring]) }
            rings.insert(ring, at: path.contains("outerBoundaryIs") ? 0 : rings.count)
        case ("Location", "latitude"): model.latitude = NumberFormat.decimalPoint.lenientNumber(text) ?? .nan
        case ("Location", "longitude"): model.longitude = NumberFormat.decimalPoint.lenientNumber(text) ?? .nan
        case ("Model", "Location"):
            geometry.points.append((Coordinate(latitude: model.latitude, longitude: model.longitude), .nan))
        case ("MultiTrack", "interpolate"): joinsTracks = text.first == UInt8(ascii: "1") || truthValue(text) == true
        case ("Track", "when"): track?.times.append(text)
        case ("Track", "coord"): track?.vertices.append(KMLCoordinates.point(text))
        case ("SimpleArrayData", "value"):
            if let last = track?.columns.indices.last { track?.columns[last].values.append(text) }
        default: break
        }
        if name == "Polygon", !rings.isEmpty { outline.polygons.append(rings) }
        if name == "Track", let track = track.take() { try emit(track) }
    }

    /// Nearly every other program writes a height of 0 for "on the ground".
    private func isHeight(_ z: Double) -> Bool { z.isFinite && (z != 0 || isExport) }

    private func cellName(_ element: String) -> String { isExport ? ReservedField.element(element) : element }

    private func add(_ name: String, _ text: ArraySlice<UInt8>, to record: inout SourceRecord) throws {
        if types[name] == "bool", text.count == 1, !isExport {
            return try record.add(name, String(text.first != 48).utf8, as: .boolean, in: sink.names)
        }
        try record.add(name, text, as: types[name]?.hasSuffix("string") == true ? .string : .untyped, in: sink.names)
    }

    /// ArcGIS writes a feature's attributes as a web page with one table, and in no other form.
    private func addAttributes(fromPage text: ArraySlice<UInt8>) throws -> Bool {
        guard text.starts(with: "<html".utf8) else { return false }
        let cells = String(decoding: text, as: UTF8.self).components(separatedBy: "<tr").map { row in
            row.components(separatedBy: "<td>").dropFirst().map { $0.components(separatedBy: "</td>")[0] }
        }
        let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&"), ("<Null>", "")]
        let pairs = cells.filter { $0.count == 2 }.map {
            $0.map { cell in entities.reduce(cell) { $0.replacing($1.0, with: $1.1) } }
        }
        for pair in pairs where pair[0] != "SHAPE" {
            try record.add(pair[0], pair[1].utf8, as: .untyped, in: sink.names)
        }
        return !pairs.isEmpty
    }

    private func emit(_ track: Track) throws {
        let names = sink.names
        if trackCount == 0 || !joinsTracks {
            let name = record.text(of: cellName("name"), in: names)
            sink.startRecording(
                named: name.isEmpty ? nil : String(decoding: name, as: UTF8.self),
                continuingTrack: trackCount > 0 || !record.text(of: ReservedField.segment, in: names).isEmpty)
        }
        trackCount += 1
        var fix = SourceRecord(line: record.line)
        for (index, vertex) in track.vertices.enumerated() {
            fix.reset()
            (fix.item, fix.position) = (
                ("track point", index + 1),
                .init(latitude: vertex?.coordinate.latitude, longitude: vertex?.coordinate.longitude)
            )
            try fix.add(cellName("time"), track.times[index], as: .string, in: names)
            try fix.add(isExport ? cellName(ReservedField.heightElement) : "altitude", number: vertex?.z, in: names)
            for (name, values) in track.columns { try add(name, values[index], to: &fix) }
            try sink.emit(fix: &fix)
        }
    }

    /// KML allows a year, or a year and a month, alone.
    private static func time(_ text: ArraySlice<UInt8>) -> [UInt8] {
        Array(text) + (text.count == 4 ? "-01-01" : text.count == 7 ? "-01" : "").utf8
    }
}

/// Reads KML's `coordinates`. The standard puts commas within a tuple and spaces between tuples, but people mix them.
enum KMLCoordinates {
    typealias Vertex = Geometry3D.Vertex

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
        NumberFormat.decimalPoint.lenientNumber(text) ?? .nan
    }

    private static func vertex(_ numbers: ArraySlice<Double>) -> Vertex {
        let values = Array(numbers) + [.nan, .nan, .nan]
        return Vertex(coordinate: Coordinate(latitude: values[1], longitude: values[0]), z: values[2])
    }
}
