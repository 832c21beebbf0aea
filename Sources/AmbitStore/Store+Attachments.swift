import Foundation

extension Store {
    /// Returns a record's attachments, oldest first, without reading their bytes.
    ///
    /// - Throws: ``AmbitError`` of kind `notFound` if the record has been deleted.
    public func attachments(of record: RecordID) async throws -> [RecordAttachment] {
        try await asyncRead { try $0.attachments(of: record) }
    }

    /// Reads an attachment's bytes.
    ///
    /// - Throws: ``AmbitError`` of kind `notFound` if it has been removed or its record deleted, and of kind `storage`
    ///   if the bytes are damaged.
    public func data(ofAttachment id: RecordAttachment.ID) async throws -> Data {
        try await asyncRead { try $0.contents(ofAttachment: id).data }
    }
}

extension StoreSnapshot {
    private var attachmentTable: AttachmentTable { AttachmentTable(connection: connection, catalogue: catalogue) }

    package func attachments(of record: RecordID) throws -> [RecordAttachment] {
        try attachmentTable.attachments(of: record)
    }

    package func contents(ofAttachment id: Int) throws -> (attachment: RecordAttachment, data: Data) {
        try attachmentTable.contents(of: id)
    }
}
