//go:build !linux

package main

func eraseEnviron() {}
