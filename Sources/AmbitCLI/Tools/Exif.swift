import AmbitCExif
import AmbitFormats
import AmbitStore
import Foundation

/// Reads where and when a photo was taken, through libexif. Its pointers are valid while `data` is held.
struct Exif {
    private let data: UnsafeMutablePointer<ExifData>

    /// What libexif expects before a block of tags.
    private static let label = Data("Exif\0\0".utf8)

    static func tags(in photo: [UInt8]) -> PhotoTags? {
        // libexif finds the block only in JPEG. Other formats have the same one, which starts with a TIFF header: after the
        // label in HEIC, and bare in PNG, WebP and AVIF, where it is known by the usual offset of its first directory.
        let bytes = Data(photo)
        let labelled = ["MM", "II"].compactMap { bytes.range(of: label + $0.utf8).map { $0.lowerBound + label.count } }
        let bare = ["MM\0*\0\0\0\u{8}", "II*\0\u{8}\0\0\0"].compactMap { bytes.range(of: Data($0.utf8))?.lowerBound }
        guard let start = (labelled + bare).min(), case let block = Array(label) + photo[start...].prefix(1 << 16),
            let data = exif_data_new_from_data(block, UInt32(block.count))
        else { return nil }
        defer { exif_data_unref(data) }
        let exif = Exif(data: data)
        return PhotoTags(coordinate: exif.coordinate, time: exif.time)
    }

    /// A camera without a fix may write zeros.
    private var coordinate: Coordinate? {
        guard let latitude = degrees(tag: 2, negativeIf: "S"), let longitude = degrees(tag: 4, negativeIf: "W"),
            latitude != 0 || longitude != 0
        else { return nil }
        return Coordinate(latitude: latitude, longitude: longitude)
    }

    /// Exif writes DateTimeOriginal as 2024:03:09 14:05:00, and its offset in another tag.
    private var time: String? {
        guard let parts = text(tag: 0x9003, in: data.pointee.ifd.2)?.split(separator: " "), parts.count == 2 else {
            return nil
        }
        return "\(parts[0].replacing(":", with: "-"))T\(parts[1])\(text(tag: 0x9011, in: data.pointee.ifd.2) ?? "")"
    }

    /// An angle is three fractions: degrees, minutes and seconds. The tag before it has its hemisphere.
    private func degrees(tag: UInt32, negativeIf letter: String) -> Double? {
        guard let entry = exif_content_get_entry(data.pointee.ifd.3, ExifTag(tag))?.pointee,
            entry.format == EXIF_FORMAT_RATIONAL, entry.size >= 24, let bytes = entry.data
        else { return nil }
        let angle = (0..<3).reduce(0.0) { sum, part in
            let fraction = exif_get_rational(bytes + 8 * part, exif_data_get_byte_order(data))
            return fraction.numerator == 0
                ? sum : sum + Double(fraction.numerator) / Double(fraction.denominator) / pow(60, Double(part))
        }
        return text(tag: tag - 1, in: data.pointee.ifd.3)?.uppercased() == letter ? -angle : angle
    }

    private func text(tag: UInt32, in directory: UnsafeMutablePointer<ExifContent>?) -> String? {
        guard let entry = exif_content_get_entry(directory, ExifTag(tag))?.pointee else { return nil }
        let bytes = UnsafeBufferPointer(start: entry.data, count: entry.data == nil ? 0 : Int(entry.size))
        return String(decoding: bytes.prefix { $0 != 0 }, as: UTF8.self).trimmingCharacters(in: .whitespaces)
    }
}
