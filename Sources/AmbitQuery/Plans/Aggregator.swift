import AmbitIndex

/// One kind of answer about selected records, such as their count or their clusters.
///
/// A ``Walk`` first offers it whole nodes of the tree. The blocks that remain are shared out among the cores, each of
/// which adds its rows to a copy of the aggregator as it was at the start. The copies are then merged in order.
protocol Aggregator {
    /// Whether anything under a node could matter to it. By default everything does. It is `mutating` only because a
    /// walk would otherwise copy the aggregator for each call.
    mutating func needs(node position: Int, of index: LayerIndex) -> Bool

    /// Offers a node whose records are all selected, by its position in the tree. Return true after adding them from
    /// the node's summary. After false, which is the default, the node's children are offered, and in the end the rows
    /// of its blocks.
    mutating func add(node position: Int, of index: LayerIndex) -> Bool

    /// Adds the selected rows of one block.
    mutating func add(_ block: SelectedBlock) throws

    /// Adds the result of a copy that has been given other blocks.
    mutating func merge(_ other: Self)
}

extension Aggregator {
    mutating func needs(node position: Int, of index: LayerIndex) -> Bool { true }
    mutating func add(node position: Int, of index: LayerIndex) -> Bool { false }
}

/// An aggregator in a plan. Its `result` is complete once the plan has walked.
final class Aggregation<Kind: Aggregator>: AnyAggregation {
    @exclusivity(unchecked) private(set) var result: Kind
    private let empty: Kind

    init(_ aggregator: Kind) { (result, empty) = (aggregator, aggregator) }

    func needs(node position: Int, of index: LayerIndex) -> Bool { result.needs(node: position, of: index) }
    func add(node position: Int, of index: LayerIndex) -> Bool { result.add(node: position, of: index) }
    func add(_ block: SelectedBlock) throws { try result.add(block) }
    func emptyCopy() -> any AnyAggregation { Aggregation(empty) }
    func merge(_ copy: any AnyAggregation) { if let copy = copy as? Self { result.merge(copy.result) } }
}

/// Lets a walk hold aggregators of different types.
protocol AnyAggregation: AnyObject {
    func needs(node position: Int, of index: LayerIndex) -> Bool
    func add(node position: Int, of index: LayerIndex) -> Bool
    func add(_ block: SelectedBlock) throws
    func emptyCopy() -> any AnyAggregation
    func merge(_ copy: any AnyAggregation)
}
