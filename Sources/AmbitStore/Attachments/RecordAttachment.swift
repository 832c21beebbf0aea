import Foundation

/// Describes a photo or another file that belongs to a record. ``Store/data(ofAttachment:)`` reads its bytes.
public struct RecordAttachment: Hashable, Sendable, Identifiable {
    /// The most bytes that one attachment may have, which is 50 MB. It is written and read whole, in memory.
    public static let sizeLimit = 50 << 20

    /// Its number, which is never given to another attachment in the store.
    public let id: Int
    /// The record that it belongs to.
    public let record: RecordID
    /// Its file name, such as `oak.jpg`. Several attachments may have the same.
    public let name: String
    /// Its media type in lower case, such as `image/jpeg`. Ambit does not check it against the bytes.
    public let mediaType: String
    /// How many bytes it has.
    public let size: Int
    /// When it was attached, to the second.
    public let date: Date
}

extension RecordAttachment {
    /// Throws unless the values can be stored, and can safely name a file and go into a header.
    static func check(name: String, mediaType: String, size: Int) throws {
        guard (1...255).contains(name.utf8.count), name.printable == name, name != ".", name != "..",
            !name.utf8.contains(where: "/\\".utf8.contains)
        else {
            throw AmbitError(
                .invalidRequest, about: "name",
                "An attachment cannot be named \(name.quoted); expected a file's name of 1 to 255 bytes, without a folder."
            )
        }
        guard mediaType.utf8.count <= 255,
            mediaType.wholeMatch(of: /[\w.+-]+\/[\w.+-]+/.asciiOnlyWordCharacters()) != nil
        else {
            throw AmbitError(
                .invalidRequest, about: name,
                "The media type of \(name.quoted) is \(mediaType.quoted); expected one like image/jpeg.")
        }
        guard size <= sizeLimit else {
            throw AmbitError(
                .invalidRequest, about: name,
                "\(name.quoted) has \(size.counting("byte")); expected at most \(sizeLimit.grouped) in an attachment.")
        }
    }
}

extension AmbitError {
    package static func noAttachment(_ id: String) -> AmbitError {
        AmbitError(.notFound, about: id, "There is no attachment \(id.quoted). It or its record may have been deleted.")
    }
}
