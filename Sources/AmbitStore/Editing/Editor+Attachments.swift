import Foundation

extension Editor {
    /// Attaches a photo or another file to a record.
    ///
    /// - Parameters:
    ///   - data: The bytes, of which there may be ``RecordAttachment/sizeLimit``.
    ///   - name: The file's name, without a folder.
    ///   - mediaType: What it is, such as `image/jpeg`.
    ///   - record: The record that it belongs to.
    /// - Returns: The new attachment.
    @discardableResult
    public func attach(
        _ data: Data, named name: String, mediaType: String = "application/octet-stream", to record: RecordID
    ) throws -> RecordAttachment {
        try attachment(rows.attach(data, name: name, mediaType: mediaType, to: record))
    }

    /// Moves an attachment to the trash, from which it can be restored.
    ///
    /// - Returns: The attachment as it was.
    @discardableResult
    public func removeAttachment(_ id: RecordAttachment.ID) throws -> RecordAttachment {
        let removed = try attachment(id)
        _ = try rows.setAttachment(id, isRemoved: true)
        return removed
    }

    /// Takes a removed attachment out of the trash. Its record must be in its layer.
    ///
    /// - Returns: The attachment.
    @discardableResult
    public func restoreAttachment(_ id: RecordAttachment.ID) throws -> RecordAttachment {
        guard try rows.setAttachment(id, isRemoved: false) else {
            throw AmbitError(
                .notFound, about: String(id),
                "Attachment \(id) cannot be restored: it is not in the trash, or its record has been deleted.")
        }
        return try attachment(id)
    }

    /// Returns a record's attachments as the transaction sees them, oldest first.
    public func attachments(of record: RecordID) throws -> [RecordAttachment] {
        try rows.attachments.attachments(of: record)
    }

    /// Returns an attachment's bytes as the transaction sees them.
    public func data(ofAttachment id: RecordAttachment.ID) throws -> Data { try rows.attachments.contents(of: id).data }

    private func attachment(_ id: RecordAttachment.ID) throws -> RecordAttachment {
        guard let found = try rows.attachments.attachment(id) else { throw AmbitError.noAttachment(String(id)) }
        return found
    }
}
