apiVersion: v2
name: ferry
description: A webhook whose certificate comes from a hook
version: 0.1.0
