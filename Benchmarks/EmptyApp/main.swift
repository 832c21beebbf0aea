import Foundation

print(Date())
