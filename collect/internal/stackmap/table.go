package stackmap

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// The format is that of https://llvm.org/docs/StackMaps.html#stack-map-format. A table is a header,
// its functions, its constants, and then the records of each function in turn.
const (
	version = 3

	alignment        = 8
	headerSize       = 16
	functionSize     = 24
	constantSize     = 8
	recordHeaderSize = 16
	locationSize     = 12
	liveOutsHeader   = 4
	liveOutSize      = 4

	// dynamicFrame is the size of a frame that grows or is realigned at run time.
	dynamicFrame = math.MaxUint64
	// largestFrame is the bound of a valid report.
	largestFrame = 1 << 40
)

// The kinds of location.
const (
	inRegister = iota + 1
	direct
	indirect
	smallConstant
	indexedConstant
)

var errTruncated = errors.New("is truncated")

// entry is a function as a table describes it.
type entry struct {
	// at is the offset of address in the section, which is where a relocation applies.
	at      uint64
	address uint64
	frame   model.FrameSize
	records []model.Record
}

// table is what one compilation unit contributed.
type table []entry

// parse reads the tables that a linker joined. A table does not state its length, so nothing
// after a bad one can be found: the error comes with the tables before it.
func parse(data []byte, order binary.ByteOrder, registers registerNames) ([]table, error) {
	p := parser{data: data, order: order, registers: registers}
	var tables []table
	for p.skipPadding() {
		start := p.offset
		next, err := p.table()
		if err != nil {
			return tables, fmt.Errorf("the table at offset %#x %w", start, err)
		}
		tables = append(tables, next)
	}
	return tables, nil
}

type parser struct {
	data      []byte
	offset    uint64
	order     binary.ByteOrder
	registers registerNames
	// truncated says that the data has run out, so that callers check once for several parts.
	truncated bool
}

// skipPadding passes the zeros before a table of a stricter alignment, and reports whether one follows.
func (p *parser) skipPadding() bool {
	for word := range slices.Chunk(p.data[p.offset:], alignment) {
		if slices.Max(word) != 0 {
			return true
		}
		p.offset += uint64(len(word))
	}
	return false
}

// take returns the next size bytes, or nil. Every count goes through it before anything is allocated.
func (p *parser) take(size uint64) []byte {
	if size > uint64(len(p.data))-p.offset {
		p.truncated = true
		return nil
	}
	p.offset += size
	return p.data[p.offset-size : p.offset]
}

// takeHeader is take, but gives zeros for a header that is cut short.
func (p *parser) takeHeader(size uint64) []byte {
	header := make([]byte, size)
	copy(header, p.take(size))
	return header
}

func (p *parser) align() { p.take(-p.offset % alignment) }

func (p *parser) table() (table, error) {
	if found := p.data[p.offset]; found != version {
		return nil, fmt.Errorf("has version %d, and only version %d is known", found, version)
	}
	header := p.takeHeader(headerSize)
	at := p.offset
	functions := p.take(uint64(p.order.Uint32(header[4:])) * functionSize)
	constants := p.take(uint64(p.order.Uint32(header[8:])) * constantSize)
	if p.truncated {
		return nil, errTruncated
	}
	unclaimed := uint64(p.order.Uint32(header[12:]))

	var entries table
	for function := range slices.Chunk(functions, functionSize) {
		e := entry{at: at, address: p.order.Uint64(function), frame: model.UnknownFrame}
		if stated := p.order.Uint64(function[8:]); stated <= largestFrame {
			e.frame = model.FrameSize(stated)
		} else if stated != dynamicFrame {
			return nil, fmt.Errorf("is damaged: it has a frame of %d bytes", stated)
		}
		count := p.order.Uint64(function[16:])
		if count > unclaimed {
			return nil, errors.New("is damaged: its functions claim more records than it has")
		}
		for range count {
			record, err := p.record(constants)
			if err != nil {
				return nil, err
			}
			e.records = append(e.records, record)
		}
		entries = append(entries, e)
		unclaimed -= count
		at += functionSize
	}
	if unclaimed > 0 {
		return nil, errors.New("is damaged: it has records that no function claims")
	}
	return entries, nil
}

func (p *parser) record(constants []byte) (model.Record, error) {
	header := p.takeHeader(recordHeaderSize)
	locations := p.take(uint64(p.order.Uint16(header[14:])) * locationSize)
	p.align()
	counts := p.takeHeader(liveOutsHeader)
	liveOuts := p.take(uint64(p.order.Uint16(counts[2:])) * liveOutSize)
	p.align()
	if p.truncated {
		return model.Record{}, errTruncated
	}

	record := model.Record{
		ID:                p.order.Uint64(header),
		InstructionOffset: model.Bytes(p.order.Uint32(header[8:])),
		Locations:         make([]model.Location, 0, len(locations)/locationSize),
		LiveOuts:          make([]model.LiveOut, 0, len(liveOuts)/liveOutSize),
	}
	for raw := range slices.Chunk(locations, locationSize) {
		location, err := p.location(raw, constants)
		if err != nil {
			return model.Record{}, fmt.Errorf("is damaged: record %d %w", record.ID, err)
		}
		record.Locations = append(record.Locations, location)
	}
	for raw := range slices.Chunk(liveOuts, liveOutSize) {
		liveOut := model.LiveOut{Register: p.registers.name(p.order.Uint16(raw)), Size: model.Bytes(raw[3])}
		record.LiveOuts = append(record.LiveOuts, liveOut)
	}
	return record, nil
}

func (p *parser) location(raw, constants []byte) (model.Location, error) {
	size, operand := model.Bytes(p.order.Uint16(raw[2:])), p.order.Uint32(raw[8:])
	place := func(kind model.LocationKind) (model.Location, error) {
		register := p.registers.name(p.order.Uint16(raw[4:]))
		return model.Location{Kind: kind, Size: size, Register: register, Offset: model.Offset(int32(operand))}, nil
	}
	constant := func(value int64) (model.Location, error) {
		return model.Location{Kind: model.LocationConstant, Size: size, Constant: &value}, nil
	}
	switch raw[0] {
	case inRegister:
		return place(model.LocationRegister)
	case direct:
		return place(model.LocationDirect)
	case indirect:
		return place(model.LocationIndirect)
	case smallConstant:
		return constant(int64(int32(operand)))
	case indexedConstant:
		at := uint64(operand) * constantSize
		if at >= uint64(len(constants)) {
			return model.Location{}, fmt.Errorf("uses constant %d of %d", operand, len(constants)/constantSize)
		}
		return constant(int64(p.order.Uint64(constants[at:])))
	default:
		return model.Location{}, fmt.Errorf("has a location of kind %d", raw[0])
	}
}
