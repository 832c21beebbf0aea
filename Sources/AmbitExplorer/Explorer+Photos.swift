import AmbitFormats
import AmbitHistory
import AmbitStore
import Foundation

extension Explorer {
    package static let photoLayerName = "Photos"

    /// Makes a place where a photo was taken, with the photo attached, as one step to undo.
    ///
    /// - Returns: False if the layer has that very photo there already.
    package func addPlace(ofPhoto bytes: [UInt8], named name: String, mediaType: String) throws -> Bool {
        guard let tags = tools.photoTags?(bytes), let place = tags.coordinate?.normalized, place.isValid else {
            throw AmbitError(
                .badSource, about: name,
                "\(name.quoted) does not say where it was taken. To attach it to a record, open that and press Add photo."
            )
        }
        guard try !hasPhoto(Data(bytes), at: place) else { return false }
        let time = tags.time.flatMap { Timestamp(iso: $0) }
        let fields: [String: FieldValue] = [
            "name": .text(URL(filePath: name).deletingPathExtension().lastPathComponent),
            // A camera without a zone wrote the clock of the place.
            "time": time.map { .text($0.placed(in: Atlas.timeZone(at: place)).iso) } ?? .null,
        ]
        try store.editNow { editor in
            let id = try editor.addPlace(at: place, fields: fields, to: Self.photoLayerName)
            try editor.attach(Data(bytes), named: name, mediaType: mediaType, to: id)
        }
        return true
    }

    private func hasPhoto(_ data: Data, at place: Coordinate) throws -> Bool {
        try store.read { snapshot in
            guard try snapshot.layers().contains(where: { $0.name.isSameName(as: Self.photoLayerName) }) else {
                return false
            }
            let spot = Viewport(center: place, zoom: Viewport.maximumZoom, width: 8, height: 8)
            return try Plan(in: snapshot).dots(Query(viewport: spot, layers: [Self.photoLayerName])).contains { dot in
                try snapshot.attachments(of: dot.id).contains {
                    try $0.size == data.count && snapshot.contents(ofAttachment: $0.id).data == data
                }
            }
        }
    }
}
