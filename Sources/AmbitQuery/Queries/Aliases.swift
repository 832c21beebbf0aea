/// Another name for ``Query``, for a file that also sees SwiftData's `Query`.
public typealias LayerQuery = Query

/// Another name for ``Record``, for a file that also sees Combine's or GRDB's `Record`.
public typealias LayerRecord = Record
