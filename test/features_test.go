package test

import (
	"flag"
	"slices"
	"strings"
	"testing"
)

var featureList = flag.String("features", "all",
	"what TestAgainstModel uses beyond the basics: all, none, fields, time, or a list such as let,group or all,-league")

// A feature is a clause or a command that a history can do without.
type feature string

const (
	withDuration    feature = "duration"
	withLet         feature = "let"
	withQualify     feature = "qualify"
	withProfile     feature = "profile"
	withGroup       feature = "group"
	withLeague      feature = "league"
	withUnset       feature = "unset"
	withExpect      feature = "expect"
	withPassed      feature = "withpassed"
	withPeriods     feature = "withperiods"
	withMWrite      feature = "mwrite"
	withBetween     feature = "between"
	withTies        feature = "withties"
	withPlace       feature = "place"
	withErasePrefix feature = "prefix"
	withDelPeriod   feature = "delperiod"

	withDayStart feature = "daystart" // and WEEKSTART
	withEvery    feature = "every"
	withRound    feature = "round"
	withEvent    feature = "event" // OPENS and CLOSES
	withGrace    feature = "grace"
	withListing  feature = "listing" // the clauses of LB.PERIODS
	withAt       feature = "at"      // and LB.CLOCK in milliseconds
	withAmend    feature = "amend"
	withWindow   feature = "window"
	withAlter    feature = "alter"
)

// featureSets are names for several features.
var featureSets = map[string][]feature{
	"none": nil,
	"fields": {
		withDuration, withLet, withQualify, withProfile, withGroup, withLeague, withUnset, withExpect,
		withPassed, withPeriods, withMWrite, withBetween, withTies, withPlace, withErasePrefix, withDelPeriod,
	},
	"time": {withDayStart, withEvery, withRound, withEvent, withGrace, withListing, withAt, withAmend, withWindow, withAlter},
}

// chosenFeatures reads -features.
func chosenFeatures(t *testing.T) map[feature]bool {
	var all []feature
	for _, set := range featureSets {
		all = append(all, set...)
	}
	chosen := map[feature]bool{}
	for item := range strings.SplitSeq(*featureList, ",") {
		name, off := strings.CutPrefix(item, "-")
		set, isSet := featureSets[name]
		switch {
		case isSet:
		case name == "all":
			set = all
		case slices.Contains(all, feature(name)):
			set = []feature{feature(name)}
		default:
			t.Fatalf("-features has %q, which is none of %v", name, all)
		}
		for _, f := range set {
			chosen[f] = !off
		}
	}
	return chosen
}
