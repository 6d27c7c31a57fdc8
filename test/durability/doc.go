// Package durability checks the real program's promise to lose nothing: it
// kills it, fills its disk, damages its files, and backs it up.
package durability
