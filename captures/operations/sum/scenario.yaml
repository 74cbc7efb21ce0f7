traffic:
  - reduce: {group: 1, op: sum, type: i32, sources: 3, elements: 4, start: 0us}
  - reduce: {group: 2, op: sum, type: u32, sources: 3, elements: 4, start: 10us}
  - reduce: {group: 3, op: sum, type: i64, sources: 3, elements: 4, start: 20us}
  - reduce: {group: 4, op: sum, type: u64, sources: 3, elements: 4, start: 30us}
  - reduce: {group: 5, op: sum, type: f32, sources: 3, elements: 4, start: 40us}
  - reduce: {group: 6, op: sum, type: f16, sources: 3, elements: 4, start: 50us}
  - reduce: {group: 7, op: sum, type: bf16, sources: 3, elements: 4, start: 60us}
  - reduce: {group: 8, op: sum, type: f64, sources: 3, elements: 4, start: 70us}
