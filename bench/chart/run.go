package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A run is what the benchmarks printed.
type run struct {
	settings map[string]string             // such as cpu and redis
	figures  map[string]map[string]float64 // by benchmark, then by "WHO-UNIT"
}

var (
	settingLine = regexp.MustCompile(`^(goos|goarch|cpu|go|cores|pinned|members|redis|valkey): (.*\S)`)
	resultLine  = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+1\s+(.+)`)
)

// parse reads the output of one or more runs. It refuses any that would publish
// less than was measured: a failure, a repeat, or a benchmark that has no row.
func parse(output io.Reader) (run, error) {
	r := run{map[string]string{}, map[string]map[string]float64{}}
	lines := bufio.NewScanner(output)
	for number := 1; lines.Scan(); number++ {
		if err := r.add(lines.Text()); err != nil {
			return r, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if lines.Err() == nil && len(r.figures) == 0 {
		return r, errors.New("the input has no result of a benchmark")
	}
	return r, lines.Err()
}

func (r run) add(line string) error {
	if strings.HasPrefix(line, "FAIL") || strings.Contains(line, "--- FAIL") {
		return errors.New("a benchmark failed")
	}
	if setting := settingLine.FindStringSubmatch(line); setting != nil {
		key, value := setting[1], setting[2]
		if earlier, ok := r.settings[key]; ok && earlier != value {
			return fmt.Errorf("%s is %s, and was %s in an earlier run", key, value, earlier)
		}
		r.settings[key] = value
	}
	result := resultLine.FindStringSubmatch(line)
	if result == nil {
		return nil
	}
	name := result[1]
	if r.figures[name] != nil {
		return fmt.Errorf("%s comes twice: use -rounds, not -count", name)
	}
	r.figures[name] = map[string]float64{}
	for pair := range slices.Chunk(strings.Fields(result[2]), 2) {
		value, err := strconv.ParseFloat(pair[0], 64)
		if err != nil || len(pair) < 2 {
			return fmt.Errorf("%q is not a figure and its unit", pair)
		}
		r.figures[name][pair[1]] = value
	}
	for _, t := range tables {
		if slices.ContainsFunc(t.rows, func(w row) bool { return w.benchmark == name }) {
			return nil
		}
	}
	return fmt.Errorf("%s has no row: add one to bench/chart/tables.go", name)
}

// cost returns someone's figure for a row, if it was measured.
func (r run) cost(w row, who string) (float64, bool) {
	value, ok := r.figures[w.benchmark][who+"-"+w.unit]
	return value, ok
}

// ratio returns a peer's cost over ours.
func (r run) ratio(w row, peer string) (float64, bool) {
	ours, ok := r.cost(w, tiebreak)
	theirs, also := r.cost(w, peer)
	return theirs / ours, ok && also
}

// meets reports whether a row meets its target, if it has one and was measured.
func (r run) meets(w row) (met, judged bool) {
	if w.target.limit > 0 {
		ours, ok := r.cost(w, tiebreak)
		return ours < w.target.limit, ok
	}
	if w.target.margin > 0 {
		ours, ok := r.cost(w, tiebreak)
		theirs, also := r.cost(w, w.peer)
		return ours <= theirs+w.target.margin, ok && also
	}
	ratio, ok := r.ratio(w, w.peer)
	return ratio >= w.target.ratio, ok && w.target.ratio > 0
}
