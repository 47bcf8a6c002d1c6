/** What an operator relies on: the manifests in {@code k8s}, probes, restarts, rotations, tuning and monitoring. */
package dev.curfew.shop.operations;
