package dict

import "github.com/tiebreakdb/tiebreak/internal/rows/narrow"

const (
	// pageRows rows of most widths come close to one of the allocator's sizes.
	pageRows = 512
	// gradualPages is how many pages grow a little at a time. In a larger Dict a
	// page starts at its full size, which wastes little and makes no garbage.
	gradualPages = 4
)

func rowIn(id ID) int { return int(id % pageRows) }

func (d *Dict) page(id ID) *narrow.Page     { return &d.pages.Items[id/pageRows] }
func (d *Dict) editPage(id ID) *narrow.Page { return &d.pages.Edit(d.epochs)[id/pageRows] }

func (d *Dict) cell(id ID) cell       { return d.page(id).Head(rowIn(id)) }
func (d *Dict) setCell(id ID, c cell) { d.editPage(id).SetHead(d.epochs, rowIn(id), c) }

// Word returns word i of a row.
func (d *Dict) Word(id ID, i int) int64 { return d.page(id).Word(rowIn(id), i) }

// SetWord sets word i of a row.
func (d *Dict) SetWord(id ID, i int, word int64) {
	d.editPage(id).SetWord(d.epochs, rowIn(id), i, word)
}

// Load fills dst with the first words of a row, and returns it.
func (d *Dict) Load(id ID, dst []int64) []int64 { return d.page(id).Load(rowIn(id), dst) }

// Store sets the first words of a row.
func (d *Dict) Store(id ID, words []int64) { d.editPage(id).Store(d.epochs, rowIn(id), words) }

// push adds a row of zeros after the last.
func (d *Dict) push() ID {
	id := d.limit
	if pages := d.pages.Items; int(id/pageRows) == len(pages) {
		d.pages.Append(d.epochs, d.pageAfter(pages))
	}
	d.editPage(id).Insert(d.epochs, rowIn(id))
	d.limit++
	return id
}

func (d *Dict) pageAfter(pages []narrow.Page) narrow.Page {
	n := len(pages)
	if n == 0 {
		return narrow.NewPage(int(d.words))
	}
	page := narrow.NewPageAfter(&pages[max(n-2, 0)], &pages[n-1])
	if n >= gradualPages {
		page.Reserve(d.epochs, pageRows)
	}
	return page
}

// pop removes the last row.
func (d *Dict) pop() {
	d.limit--
	d.editPage(d.limit).Delete(d.epochs, rowIn(d.limit))

	// The slack keeps a push and a pop in turn from allocating each time.
	switch last := len(d.pages.Items) - 1; {
	case last == 0:
		d.editPage(0).Trim(d.epochs)
	case int(d.limit) < last*pageRows-pageRows/2:
		d.pages.Items[last].Drop(d.epochs)
		d.pages.Truncate(d.epochs, last)
	}
}
