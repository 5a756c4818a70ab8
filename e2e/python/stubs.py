"""Segue's gRPC modules, compiled as they are imported."""

import sys

import grpc
from samples import ROOT

PROTOS = ROOT / "proto/src/main/proto"
sys.path.append(str(PROTOS))
gateway, gateway_services = grpc.protos_and_services("segue/v1/gateway.proto")
filters, filter_services = grpc.protos_and_services("segue/v1/filter.proto")
