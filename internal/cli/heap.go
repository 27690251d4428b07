package cli

import "github.com/pipelark/pipelark/internal/heap"

func easeCollector() { heap.Settle() }
