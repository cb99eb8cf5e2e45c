// SPDX-License-Identifier: GPL-2.0-or-later

// Recursion in several goroutines, whose stacks grow and so move while the calls are in progress.
package main

import "runtime"

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		runtime.Gosched()
		return 0
	}
	return descend(depth-1) + 2
}

func main() {
	results := make(chan int)
	sum := 0
	for i := 0; i < 4; i++ {
		go func() { results <- descend(499) }()
	}
	for i := 0; i < 4; i++ {
		sum += <-results
	}
	if sum != 4*998 {
		panic(sum)
	}
}
