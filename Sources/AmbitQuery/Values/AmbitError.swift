import Foundation

/// Something that Ambit could not do. The message names the place, the value and what was expected.
public struct AmbitError: Error, Hashable, Sendable, CustomStringConvertible, LocalizedError {
    /// What sort of thing went wrong. Later releases may add kinds.
    public struct Kind: Hashable, Sendable, CustomStringConvertible {
        /// The kind's name, as the HTTP API reports it.
        public let description: String

        /// The file is missing, or is not an Ambit store.
        public static let notAStore = Kind(description: "not_a_store")
        /// The store was written by a later version of Ambit.
        public static let newerFormat = Kind(description: "newer_format")
        /// No layer has this name.
        public static let unknownLayer = Kind(description: "unknown_layer")
        /// No selected layer has this field.
        public static let unknownField = Kind(description: "unknown_field")
        /// A filter, box, zoom or other part of a request makes no sense.
        public static let invalidRequest = Kind(description: "invalid_request")
        /// A value is not of its field's type.
        public static let wrongType = Kind(description: "wrong_type")
        /// A latitude or a longitude is out of range.
        public static let invalidCoordinate = Kind(description: "invalid_coordinate")
        /// A shape's geometry is empty, or has a path that is too short or a ring that is open.
        public static let invalidGeometry = Kind(description: "invalid_geometry")
        /// No record or cluster has this id, perhaps because it has been deleted.
        public static let notFound = Kind(description: "not_found")
        /// A file to import is missing, malformed or of an unknown format.
        public static let badSource = Kind(description: "bad_source")
        /// Another writer held the store for longer than the time allowed.
        public static let busy = Kind(description: "busy")
        /// The store could not be read or written, as with a full disk or a damaged file.
        public static let storage = Kind(description: "storage")
    }

    /// What sort of thing went wrong.
    public let kind: Kind
    /// The file, layer, field or id that the error is about, if it is about one.
    public let subject: String?
    /// A message for people.
    public let description: String

    /// The same message, for `localizedDescription`.
    public var errorDescription: String? { description }

    package init(_ kind: Kind, about subject: String? = nil, _ message: String) {
        self.kind = kind
        self.subject = subject
        description = message
    }

    /// Any error, as one that can be compared and shown.
    package init(_ error: any Error) {
        if let error = error as? AmbitError {
            self = error
        } else if error is CancellationError {
            self.init(.storage, "The work was stopped before it had finished. Nothing was changed.")
        } else {
            self.init(.storage, error.localizedDescription)
        }
    }

    /// Whether the caller asked for something that makes no sense, as opposed to something that failed.
    package var isCallerError: Bool {
        [.unknownLayer, .unknownField, .invalidRequest, .wrongType, .invalidCoordinate, .invalidGeometry].contains(kind)
    }
}

extension Coordinate {
    /// Throws unless both numbers are in range.
    /// `owner` names what has this position, where the caller would not know.
    package func check(in owner: @autoclosure () -> String? = nil) throws {
        guard !isValid else { return }
        let (axis, value, limit) = abs(latitude) <= 90 ? ("longitude", longitude, 180) : ("latitude", latitude, 90)
        throw AmbitError(
            .invalidCoordinate, about: axis,
            "The \(axis)\(owner().map { " of \($0)" } ?? "") is \(value.isNaN ? "missing or not a number" : value.asText); expected -\(limit)...\(limit)."
        )
    }
}
