import AmbitStore
import Foundation

/// Reads KML's placemarks: points are places, lines and polygons are shapes, and each `gx:Track` is a recording.
final class KMLReader: XMLHandler {
    private struct Track {
        var times: [[UInt8]] = []
        var vertices: [Outline.Vertex?] = []
        var columns: [(name: String, values: [[UInt8]])] = []
    }

    /// Elements whose times and positions are a camera's or a picture's, and not the placemark's.
    private static let decoration: Set = ["LookAt", "Camera", "Region", "Style", "StyleMap"]
    private static let textFields = [
        "name": "name", "description": "description", "address": "address", "phoneNumber": "phone",
    ]

    private let sink: RecordSink
    /// Whether the file is one of Ambit's own exports, whose schema says which field each element holds.
    private let isExport: Bool
    private var segments = TrackSegments()
    private var path: [String] = []
    private var decorationDepth = 0
    private var folders: [String?] = []
    /// The types that schemas give their fields.
    private var types: [String: String] = [:]
    private var dataName = ""

    private var isInPlacemark = false
    private var record = SourceRecord()
    private var geometry = FeatureGeometry()
    private var outline = Outline()
    private var rings: [[Outline.Vertex]] = []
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
            outline = Outline()
            (record.line, isInPlacemark, geometry, trackCount, joinsTracks) = (line, true, FeatureGeometry(), 0, false)
        case "Data", "SimpleData": dataName = attribute("name")
        case "SimpleArrayData": track?.columns.append((attribute("name"), []))
        case "Polygon": rings = []
        case "Track": track = Track()
        case "GroundOverlay", "ScreenOverlay", "PhotoOverlay": sink.passOver(name)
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
                "it links to \(WebAddress.withoutSecrets(words).printable), which is not followed. Import that too.")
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
        case ("Location", "latitude"): model.latitude = NumberSpelling.decimalPoint.lenientNumber(text) ?? .nan
        case ("Location", "longitude"): model.longitude = NumberSpelling.decimalPoint.lenientNumber(text) ?? .nan
        case ("Model", "Location"):
            geometry.points.append((Coordinate(latitude: model.latitude, longitude: model.longitude), .nan))
        case ("MultiTrack", "interpolate"): joinsTracks = text.first == UInt8(ascii: "1") || truthValue(text) == true
        case ("Track", "when"): track?.times.append(Array(text))
        case ("Track", "coord"): track?.vertices.append(KMLCoordinates.point(text))
        case ("SimpleArrayData", "value"):
            if let last = track?.columns.indices.last { track?.columns[last].values.append(Array(text)) }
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
            segments.start(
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
            try fix.add(cellName("time"), index < track.times.count ? track.times[index] : nil, as: .string, in: names)
            try fix.add(isExport ? cellName(ExportLayer.heightElement) : "altitude", number: vertex?.z, in: names)
            for (name, values) in track.columns where index < values.count {
                try add(name, values[index][...], to: &fix)
            }
            try segments.emit(&fix, into: sink)
        }
    }

    /// KML allows a year, or a year and a month, alone.
    private static func time(_ text: ArraySlice<UInt8>) -> [UInt8] {
        Array(text) + (text.count == 4 ? "-01-01" : text.count == 7 ? "-01" : "").utf8
    }
}
