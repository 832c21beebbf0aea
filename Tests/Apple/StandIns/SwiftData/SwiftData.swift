@_exported import Foundation

public protocol PersistentModel: AnyObject, Hashable, Identifiable, SendableMetatype {}

extension PersistentModel {
    public var persistentModelID: PersistentIdentifier { get }
}

public struct PersistentIdentifier: Hashable, Codable, Sendable {
    public var entityName: String { get }
    public init(from decoder: any Decoder) throws
    public func encode(to encoder: any Encoder) throws
    public func hash(into hasher: inout Hasher)
    public static func == (lhs: PersistentIdentifier, rhs: PersistentIdentifier) -> Bool
}

public class ModelContainer: @unchecked Sendable {}

public struct FetchDescriptor<T: PersistentModel> {
    public init(predicate: Predicate<T>? = nil)
}

public class ModelContext {
    public static let didSave: Notification.Name
    public init(_ container: ModelContainer)
    public func fetch<T: PersistentModel>(_ descriptor: FetchDescriptor<T>) throws -> [T]
    public func fetchIdentifiers<T: PersistentModel>(_ descriptor: FetchDescriptor<T>) throws -> [PersistentIdentifier]
    @available(iOS 18, macOS 15, *)
    public func fetchHistory<T: HistoryTransaction>(_ descriptor: HistoryDescriptor<T>) throws -> [T]
}

@available(iOS 18, macOS 15, *)
public protocol HistoryTransaction: Sendable {}

@available(iOS 18, macOS 15, *)
public struct HistoryDescriptor<TransactionType: HistoryTransaction> {
    public init(predicate: Predicate<TransactionType>? = nil)
}

@available(iOS 18, macOS 15, *)
public struct DefaultHistoryToken: Comparable, Codable, Sendable {
    public init(from decoder: any Decoder) throws
    public func encode(to encoder: any Encoder) throws
    public static func == (lhs: DefaultHistoryToken, rhs: DefaultHistoryToken) -> Bool
    public static func < (lhs: DefaultHistoryToken, rhs: DefaultHistoryToken) -> Bool
}

@available(iOS 18, macOS 15, *)
public struct DefaultHistoryTransaction: HistoryTransaction {
    public let token: DefaultHistoryToken
    public let changes: [HistoryChange]
}

@available(iOS 18, macOS 15, *)
public protocol HistoryInsert: Sendable {}
@available(iOS 18, macOS 15, *)
public protocol HistoryUpdate: Sendable {}
@available(iOS 18, macOS 15, *)
public protocol HistoryDelete: Sendable {}

@available(iOS 18, macOS 15, *)
public enum HistoryChange: Sendable {
    case insert(any HistoryInsert)
    case update(any HistoryUpdate)
    case delete(any HistoryDelete)

    public var changedPersistentIdentifier: PersistentIdentifier { get }
}
