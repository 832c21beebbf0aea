/// What a dot looks like. It is centred on a pixel, and its edge fades over the width of one.
package struct DotShape {
    /// How many pixels from its centre it can show.
    let reach: Int
    /// The pixel for each squared distance. The last is transparent, and stands for all greater distances.
    let colors: [UInt32]

    /// `radius` is in pixels.
    package init(color: TileColor, radius: Double) {
        let edge = radius + 0.5
        reach = Int(edge.rounded(.up)) - 1
        colors = (0...(reach + 1) * (reach + 1)).map { squared in
            var faded = color
            faded.alpha = UInt8((Double(color.alpha) * max(0, min(1, edge - Double(squared).squareRoot()))).rounded())
            return faded.alpha == 0 ? 0 : faded.word
        }
    }

    /// One dot in the middle of the smallest square that holds it, for dots that lie on each other and do not merge.
    package var tile: RasterTile {
        RasterTile(size: 2 * reach + 1, count: 1) { y, row in
            for x in row.indices {
                row[x] = colors[min(colors.count - 1, (x - reach) * (x - reach) + (y - reach) * (y - reach))]
            }
        }
    }
}
