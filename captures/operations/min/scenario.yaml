traffic:
  - reduce: {group: 1, op: min, type: i32, sources: 3, elements: 4, start: 0us}
  - reduce: {group: 2, op: min, type: u32, sources: 3, elements: 4, start: 10us}
  - reduce: {group: 3, op: min, type: i64, sources: 3, elements: 4, start: 20us}
  - reduce: {group: 4, op: min, type: u64, sources: 3, elements: 4, start: 30us}
  - reduce: {group: 5, op: min, type: f32, sources: 3, elements: 4, start: 40us}
  - reduce: {group: 6, op: min, type: f16, sources: 3, elements: 4, start: 50us}
  - reduce: {group: 7, op: min, type: bf16, sources: 3, elements: 4, start: 60us}
  - reduce: {group: 8, op: min, type: f64, sources: 3, elements: 4, start: 70us}
